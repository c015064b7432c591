import { z } from "zod";
import { type GraphConfig, graphsSchema, type NodeTypes } from "../../graph/config.ts";
import { harnessSchema } from "../../harness/config.ts";
import { loopSchema } from "../../loop/config.ts";
import { budgetSchema, onLimitSchema } from "../../run/budget.ts";

const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

const origin = z
  .string()
  .refine((text) => URL.parse(text)?.origin === text, {
    error: "must be an origin such as https://shop.example, with no path or closing slash",
  });

const taskSchema = z.strictObject({
  limits: budgetSchema.prefault({}).describe("For each task, over all its turns."),
  onLimit: onLimitSchema.default("stop"),
  runningTasks: z.int().positive().optional().describe("Over this many, tasks are queued."),
  confirmWords: z.array(z.string().min(1)).min(1).default(["yes", "/approve"]),
  publicUrl: httpUrl.optional().describe("Where services send their callbacks."),
  cors: z.array(origin).default([]).describe("The origins that may call from a browser."),
  notices: z
    .strictObject({
      waiting: z.string().default("This needs a little longer. The reply will appear here."),
      stopped: z.string().default("I had to stop before I could finish."),
      failed: z.string().default("Sorry, I could not do that."),
    })
    .prefault({})
    .describe("What ends a chat's stream when its turn has no answer."),
});

/** The whole document. Each layer brings its part. */
export const documentSchema = (nodeTypes: NodeTypes) =>
  z.strictObject({
    ...harnessSchema.shape,
    ...loopSchema.shape,
    ...graphsSchema(nodeTypes).shape,
    ...taskSchema.shape,
  });

export type Settings = z.infer<ReturnType<typeof documentSchema>>;

/** A document with its defaults, joined with what code brings. */
export interface Config extends GraphConfig, z.infer<typeof taskSchema> {
  /** Every permission that is mentioned anywhere. */
  permissions: string[];
}
