import { z } from "zod";
import { summarySchema } from "../../api/task.ts";
import { retrying } from "../../durable/stubs.ts";
import type { App } from "../../http/api.ts";
import { route } from "../../http/api.ts";
import { taskIn, waitSchema } from "../../http/tasks.ts";
import { LIMITS } from "../../util/limits.ts";

export function takeoverRoutes(app: App): void {
  route(app, {
    on: "POST /v1/tasks/{id}/takeover",
    summary: "Takes a conversation over, so that its user's messages start no turn",
    role: "staff",
    body: z
      .strictObject({ force: z.boolean().optional().describe("Takes it from a colleague.") })
      .prefault({}),
    query: waitSchema,
    answer: summarySchema,
    async handle(request) {
      const { deployment, env, caller, body, query } = request;
      const { releaseAfterSeconds } = (await deployment.current(env)).config.desk;
      const asked = { ...body, releaseAfterSeconds };
      return retrying(() => taskIn(request).change("takeOver", caller, asked, query.wait));
    },
  });

  route(app, {
    on: "POST /v1/tasks/{id}/release",
    summary: "Hands a conversation back to its agent, which answers whatever is unanswered",
    role: "staff",
    body: z
      .strictObject({
        note: z.string().max(LIMITS.messageBytes).optional().describe("For the model alone."),
      })
      .prefault({}),
    query: waitSchema,
    answer: summarySchema,
    handle: (request) =>
      taskIn(request).change("release", request.caller, request.body, request.query.wait),
  });
}
