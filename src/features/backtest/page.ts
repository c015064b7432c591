import { z } from "zod";
import { FATES } from "./report.ts";

const quotaSchema = z.object({
  name: z.string(),
  key: z.string(),
  amount: z.number(),
  max: z.number(),
  days: z.number().optional(),
  over: z.enum(["refuse", "ask"]),
});

const retestedSchema = z.object({
  task: z.string(),
  seq: z.int(),
  at: z.int(),
  tool: z.string().optional().describe("A message has none."),
  was: z.enum(FATES),
  now: z.enum(FATES).describe("Before any cap is counted."),
  reason: z.string(),
  amount: z.number().optional().describe("What sum gives for it."),
  approvedBy: z.enum(["staff", "user"]).optional(),
  quotas: z.array(quotaSchema).optional(),
  hasFailed: z.boolean().optional().describe("It was sent, and did not happen or was undone."),
});
/** A write or a message that would go otherwise, or that counts against a cap. */
export type Retested = z.infer<typeof retestedSchema>;

export const backtestPageSchema = z.object({
  tasks: z.int(),
  calls: z.int(),
  found: z.array(retestedSchema),
  cursor: z.string().nullable(),
});
export type BacktestPage = z.infer<typeof backtestPageSchema>;
