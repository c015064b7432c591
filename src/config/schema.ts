import { z } from "zod";
import { NOTICES } from "../api/notices.ts";
import { named } from "../expr/checker.ts";
import { type GraphConfig, graphsSchema, type NodeTypes } from "../graph/config.ts";
import { harnessSchema } from "../harness/config.ts";
import { loopSchema } from "../loop/config.ts";
import { budgetSchema, onLimitSchema } from "../run/budget.ts";
import type { Plugin } from "./extensions.ts";
import type { FeatureKeys } from "./hooks.ts";
import { scheduleSchema } from "./schedule.ts";

const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

const origin = z.string().refine((text) => URL.parse(text)?.origin === text, {
  error: "must be an origin such as https://shop.example, with no path or closing slash",
});

const dailySchema = budgetSchema
  .pick({ modelCalls: true, tokens: true, costUsd: true })
  .refine((limits) => Object.keys(limits).length > 0, "needs modelCalls, tokens or costUsd");

export const CONFIRM = '${message} Reply "${word}" to confirm.';

const CONFIRM_WORDS = [
  ...["yes", "yes please", "yes thanks", "yeah", "yep", "ok", "okay", "sure"],
  ...["go ahead", "please go ahead", "please do", "confirm", "confirmed", "/approve"],
  ...["是", "是的", "好", "好的", "可以", "确认", "确定"],
];

const taskSchema = (keys: FeatureKeys) =>
  z.strictObject({
    limits: budgetSchema.prefault({}).describe("The budget of each task, over all its turns."),
    onLimit: onLimitSchema.default("stop"),
    runningTasks: z.int().positive().optional().describe("Over this many, tasks are queued."),
    daily: dailySchema.optional().describe("What the whole tenant may spend in a UTC day."),
    userDaily: dailySchema.optional().describe("What each user may spend in a UTC day."),
    visitors: z
      .strictObject({
        daily: dailySchema.describe("What all visitors together may spend in a UTC day."),
        perHour: z.int().positive().default(20).describe("New visitors from one address."),
        ttlSeconds: z
          .int()
          .positive()
          .max(10 * 365 * 86_400)
          .default(2_592_000),
        turnstileSecret: z.string().min(1).optional(),
      })
      .optional()
      .describe("Lets anybody chat, with no account, with the agents that have visitors: true."),
    confirmWords: z.array(z.string().min(1)).min(1).default(CONFIRM_WORDS),
    publicUrl: httpUrl.optional().describe("Where services send their callbacks."),
    cors: z.array(origin).default([]).describe("The origins that may call from a browser."),
    notices: z
      .strictObject({
        waiting: z.string().default(NOTICES.waiting),
        closed: z.string().default(NOTICES.closed),
        confirm: z.string().default(CONFIRM).describe("A template over message and word."),
        stopped: z.string().default(NOTICES.stopped),
        failed: z.string().default(NOTICES.failed),
        daily: z.string().optional().describe("A budget for the day is spent."),
        inbox: z
          .string()
          .optional()
          .describe("Follows stopped, failed or daily if the task has joined the Inbox."),
      })
      .prefault({})
      .describe("What a user is told while they have no answer."),
    desk: z
      .strictObject({
        open: z
          .string()
          .optional()
          .describe("A condition on now. Outside it, notices.closed is given."),

        ...keys.desk,
      })
      .prefault({}),
    retentionDays: z
      .number()
      .positive()
      .optional()
      .describe("A task is deleted once nothing has happened in it for this long."),
    userRate: z
      .strictObject({ perMinute: z.number().min(1).default(60) })
      .prefault({})
      .describe("Limits how often each user may start a task or send a message."),
    schedules: named(scheduleSchema).prefault({}),

    auth: z
      .strictObject({
        jwksUrl: httpUrl,
        issuer: z.string().min(1),
        audience: z.string().min(1).optional(),
        authorizedParties: z
          .array(z.string().min(1))
          .min(1)
          .optional()
          .describe("The values that a token's azp may have."),
        permissionsClaim: z.string().min(1).default("scope"),
      })
      .refine((auth) => auth.audience ?? auth.authorizedParties, {
        path: ["audience"],
        error: "is required, unless there are authorizedParties",
      })
      .optional()
      .describe("Also accepts the tenant's own tokens, as users."),
    ...keys.top,
  });

/** The whole document. Each layer brings its part. */
export const documentSchema = (nodeTypes: NodeTypes, keys: FeatureKeys) =>
  z.strictObject({
    ...harnessSchema(keys.tool).shape,
    ...loopSchema(keys).shape,
    ...graphsSchema(nodeTypes, keys.entrance).shape,
    ...taskSchema(keys).shape,
  });

export type Settings = z.infer<ReturnType<typeof documentSchema>>;

/** A document with its defaults, joined with what code brings. */
export interface Config extends GraphConfig, z.infer<ReturnType<typeof taskSchema>> {
  /** Every permission that is mentioned anywhere. */
  permissions: string[];
  plugins: Plugin[];
}
