import { z } from "zod";
import { AUTHORS } from "../conversation/message.ts";
import { jsonValue } from "../expr/schema.ts";

export const messageSchema = z.object({
  role: z.enum(["user", "assistant"]),
  content: z.string(),
  id: z.string(),
  at: z.iso.datetime(),
  turn: z.int().describe("For a queued message, the turn that was open when it came."),
  author: z.enum(AUTHORS),
  name: z.string().optional().describe("A member of staff's name."),
  by: z.string().optional().describe("A member of staff's id. Only staff get it."),
  queued: z.literal(true).optional().describe("Its turn has not begun."),
  replaced: z.literal(true).optional().describe("An edit, a regenerate or a cancel removed it."),
  note: z.literal(true).optional().describe("It is for staff, who alone get it."),
  clientMessageId: z.string().optional().describe("The id that its sender gave it."),
  context: jsonValue.optional().describe("What the user's page sent with it."),
  files: z
    .array(z.object({ id: z.string(), name: z.string(), type: z.string(), bytes: z.int() }))
    .optional(),
  cards: z
    .array(z.object({ tool: z.string(), data: jsonValue }))
    .optional()
    .describe("What each tool's show made of the calls before this message."),
  original: z
    .string()
    .optional()
    .describe("The whole of a mail, with its quotes and its signature."),
  undelivered: z
    .string()
    .optional()
    .describe("Why its channel has not taken it. Only staff get it."),
  rating: z.enum(["up", "down"]).optional(),
  comment: z.string().optional().describe("What the user said with their rating."),
  sources: z
    .array(
      z.object({
        source: z.int(),
        document: z.string(),
        title: z.string(),
        url: z.string().optional(),
      }),
    )
    .optional()
    .describe("The documents that its text cites, as in [1]."),
});
export type ShownMessage = z.infer<typeof messageSchema>;
