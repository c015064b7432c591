import { z } from "zod";
import { LIMITS } from "../../util/limits.ts";
import { type App, route } from "../api.ts";
import { requireUserRate, streamFrom, taskIn } from "../tasks.ts";

/** The routes for what comes with a message: its files, and its user's rating. */
export function customerRoutes(app: App): void {
  route(app, {
    on: "GET /v1/tasks/{id}/files/{fileId}",
    summary: "Gets a file of one of the task's messages, as an attachment",
    async handle(request) {
      const { c, caller, params } = request;
      const file = await streamFrom(taskIn(request), { caller, fileId: params.fileId ?? "" });
      return c.newResponse(file.body, file);
    },
  });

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
