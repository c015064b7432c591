import { z } from "zod";
import { jsonObject, jsonValue } from "../expr/schema.ts";
import { askSchema, reasonSchema } from "./ask.ts";
import { STATUSES } from "./status.ts";

const usageSchema = z.object({
  modelCalls: z.int(),
  toolCalls: z.int(),
  inputTokens: z.int(),
  cachedTokens: z.int().describe("The input tokens that were read from a cache."),
  outputTokens: z.int(),
  costUsd: z.number(),
});

const takeoverSchema = z
  .object({ by: z.string(), name: z.string(), since: z.iso.datetime(), unanswered: z.boolean() })
  .partial();

const noticeSchema = z.object({
  code: z.enum(["waiting", "closed", "stopped", "failed", "daily", "refused"]),
  text: z.string(),
});
export type Notice = z.infer<typeof noticeSchema>;

export const summarySchema = z
  .object({
    id: z.string(),
    traceId: z.string(),
    agent: z.string(),
    user: z.string(),
    chat: z.string().optional(),
    forkedFrom: z.string().optional(),
    trial: z.literal(true).optional(),
    metadata: jsonObject.optional(),
    title: z.string().describe("The first 80 characters of its first message."),
    turn: z.int(),
    status: z.enum(STATUSES),
    output: jsonValue,
    reason: reasonSchema.nullable(),
    asks: z.array(askSchema),
    takeover: takeoverSchema.nullable().describe("Who has the task. A user gets only the name."),
    waitingSince: z.iso
      .datetime()
      .optional()
      .describe("Since when staff are needed. Only they get it."),
    notice: z
      .union([noticeSchema, z.string()])
      .optional()
      .describe(
        "What to tell a user who has no answer. Staff get only its text, since they have the reason and the asks.",
      ),
    ratings: z
      .object({ up: z.int(), down: z.int() })
      .optional()
      .describe("How many messages its user has rated each way, if any."),
    usage: usageSchema,
    configVersion: z.string(),
    seq: z.int().describe("Of its latest event."),
    createdAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: "Task" });
export type Summary = z.infer<typeof summarySchema>;
