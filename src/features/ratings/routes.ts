import { z } from "zod";
import type { App } from "../../http/api.ts";
import { route } from "../../http/api.ts";
import { requireUserRate, taskIn } from "../../http/tasks.ts";
import { LIMITS } from "../../util/limits.ts";

export function ratingRoutes(app: App): void {
  route(app, {
    on: "POST /v1/tasks/{id}/feedback",
    summary: "Rates a message, in place of any earlier rating. Only the task's user may",
    body: z.strictObject({
      messageId: z.string(),
      rating: z.enum(["up", "down"]),
      comment: z.string().max(LIMITS.messageBytes).optional(),
    }),
    usersWords: (body) => [[body, "comment"]],
    status: 204,
    async handle(request) {
      await requireUserRate(request);
      return taskIn(request).perform("rate", request.caller, request.body);
    },
  });
}
