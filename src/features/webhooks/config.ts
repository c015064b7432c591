import { z } from "zod";
import { jsonValue } from "../../expr/schema.ts";
import { headersSchema } from "../../harness/config.ts";

const eventSchema = z.enum([
  "turn.started",
  "turn.ended",
  "node.started",
  "node.finished",
  "model.started",
  "model.finished",
  "tool.started",
  "tool.finished",
  "ask.opened",
  "ask.answered",
  "ask.closed",
  "message.added",
  "note.added",
  "message.rated",
  "task.takenOver",
  "task.released",
]);

export type WebhookEvent = z.infer<typeof eventSchema>;

export const webhookSchema = z.strictObject({
  url: z.string(),
  secret: z.string().min(1).optional(),
  headers: headersSchema.default({}),
  events: z.array(eventSchema).min(1).default(["ask.opened", "turn.ended"]),
  when: z.string().optional().describe("A condition over type, timestamp and data."),
  body: jsonValue.optional().describe("Is sent in place of the event. A template over the same."),
});
