import { z } from "zod";
import { jsonValue } from "../expr/schema.ts";

export const reasonSchema = z.object({ code: z.string(), message: z.string() });

export const askSchema = z.object({
  id: z.string(),
  kind: z.enum(["approval", "question", "limit", "outcome", "undo", "client"]),
  for: z.enum(["staff", "user"]),
  message: z.string(),
  decisions: z.array(z.string()),
  tool: z.string().optional(),
  callId: z.string().optional(),
  args: jsonValue.optional(),
  data: jsonValue.optional().describe("A question's input, or what a limited run has so far."),
  schema: jsonValue.optional().describe("What a reply, or edited arguments, must match."),
  choices: z.array(z.string()).optional().describe("Suggested replies. Any other is taken too."),
  repeats: z.literal(true).optional().describe("The call would do again what the task has done."),
  earlier: z
    .string()
    .optional()
    .describe("For a repeat, the sentence of its message that says so."),
  fork: z
    .object({
      of: z.string(),
      repeats: z.boolean(),
      made: z
        .array(z.string())
        .optional()
        .describe("The arguments of its latest calls to this tool."),
    })
    .optional()
    .describe("In a fork: the task that it copies, and whether that one already made this call."),
  cap: z
    .object({ name: z.string(), used: z.number(), max: z.number() })
    .optional()
    .describe("The cap that the call would pass. used leaves this call out."),
  handOff: z.literal(true).optional().describe("The question is that of the tool hand_off."),
  team: z
    .string()
    .optional()
    .describe(
      "Only this team and the admin may approve, retry or settle a call. A question is only meant for it.",
    ),
  restored: z
    .literal(true)
    .optional()
    .describe("The deployment was restored from a backup, so the call may have been made since."),
  reason: reasonSchema.optional(),
  openedAt: z.iso.datetime().optional(),
  expiresAt: z.iso.datetime().optional(),
  excerpted: z
    .literal(true)
    .optional()
    .describe("A large value is only its beginning, as text. The ask.opened event has it whole."),
});
export type ShownAsk = z.infer<typeof askSchema>;
