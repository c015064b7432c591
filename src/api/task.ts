import { z } from "zod";
import { AUTHORS } from "../conversation/message.ts";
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

export const OUTCOMES = ["open", "staff", "unresolved", "resolved", "answered"] as const;

/** In counts and in filters, this stands for no topic, or no channel. */
export const NONE = "(none)";

export const summarySchema = z
  .object({
    id: z.string(),
    traceId: z.string(),
    agent: z.string(),
    user: z.string(),
    chat: z.string().optional(),
    channel: z.string().optional().describe("The name of the channel that it came by."),
    contact: z
      .string()
      .optional()
      .describe("How its user is reached there, such as by an email address."),
    undelivered: z
      .string()
      .optional()
      .describe("Why something has not reached its user. Only staff get it."),
    notify: z
      .object({ email: z.string().optional(), isConfirmed: z.boolean() })
      .optional()
      .describe(
        "It is there if replies can be mailed to a user who has left. No list has it for a user.",
      ),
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
    person: z
      .object({
        canAsk: z.boolean().describe("POST /v1/tasks/{id}/escalate would be taken."),
        isAsked: z.boolean().describe("The user waits for a reply from staff."),
        isDeskOpen: z.boolean(),
      })
      .optional()
      .describe("Whether the user can reach a person. Only the user gets it, and no list has it."),
    escalated: z
      .enum(["byAgent", "byUser"])
      .optional()
      .describe(
        "It is in the Inbox because the agent could not go on, or its user asked for a person.",
      ),
    lastMessage: z
      .object({
        id: z.string(),
        author: z.enum(AUTHORS),
        name: z.string().optional(),
        at: z.iso.datetime(),
        text: z.string(),
      })
      .optional()
      .describe("The beginning of the latest message that is no note."),
    ratings: z
      .object({ up: z.int(), down: z.int() })
      .optional()
      .describe("How many messages its user has rated each way, if any."),
    outcome: z
      .enum(OUTCOMES)
      .optional()
      .describe(
        "How the conversation stands. Only staff get it, and a fork, a trial, a side call or a scheduled task has none.",
      ),
    review: z
      .object({ topic: z.string(), resolved: z.boolean(), reason: z.string() })
      .optional()
      .describe("What a model made of the conversation. Only staff get it."),
    staffWaitSeconds: z
      .number()
      .optional()
      .describe(
        "How long it has been in the Inbox in all, not counting a wait that goes on. Only staff get it.",
      ),
    usage: usageSchema,
    configVersion: z.string(),
    seq: z.int().describe("Of its latest event."),
    createdAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: "Task" });
export type Summary = z.infer<typeof summarySchema>;
