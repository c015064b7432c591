import { summarySchema } from "../../api/task.ts";
import { retrying } from "../../durable/stubs.ts";
import type { App } from "../../http/api.ts";
import { route } from "../../http/api.ts";
import { requireUserRate, taskIn, waitSchema } from "../../http/tasks.ts";

export function escalationRoutes(app: App): void {
  route(app, {
    on: "POST /v1/tasks/{id}/escalate",
    summary: "Asks for a person, which puts the task in the Inbox. Its agent must have hand_off",
    query: waitSchema,
    answer: summarySchema,
    async handle(request) {
      await requireUserRate(request);
      return retrying(() =>
        taskIn(request).change("escalate", request.caller, undefined, request.query.wait),
      );
    },
  });

  route(app, {
    on: "POST /v1/tasks/{id}/dismiss",
    summary: "Takes a task that has no ask for staff out of the Inbox, with no reply",
    role: "staff",
    query: waitSchema,
    answer: summarySchema,
    handle: (request) =>
      retrying(() =>
        taskIn(request).change("dismiss", request.caller, undefined, request.query.wait),
      ),
  });
}
