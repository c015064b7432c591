import { z } from "zod";
import { messageSchema } from "../../api/message.ts";
import { summarySchema } from "../../api/task.ts";
import { retrying, tenantOf } from "../../durable/stubs.ts";
import { LIMITS } from "../../util/limits.ts";
import { type App, route } from "../api.ts";
import { onceOf, pageSchema, taskIn, waitSchema } from "../tasks.ts";
import { filesSchema, inFiles } from "../uploads.ts";

/** The routes by which staff take part in a conversation. */
export function deskRoutes(app: App): void {
  route(app, {
    on: "GET /v1/inbox",
    summary:
      "Lists the tasks that need staff, longest waiting first, and then those that staff have",
    isList: true,
    role: "staff",
    query: pageSchema.extend({
      takenBy: z.string().optional().describe("A member of staff's id, or * for anybody."),
      unassigned: z.stringbool().optional().describe("Only the tasks that nobody has."),
    }),
    answer: z.object({
      tasks: z.array(summarySchema),
      cursor: z.string().nullable(),
      total: z.int().describe("In all pages, counted up to 1,000."),
      waiting: z.int().describe("Those of them that need staff now."),
    }),
    handle: ({ env, caller, query }) => retrying(() => tenantOf(env).inbox(caller, query)),
  });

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
    on: "POST /v1/tasks/{id}/replies",
    summary: "Says something to the task's user, or leaves a note for colleagues",
    role: "staff",
    body: z
      .strictObject({
        text: z.string(),
        files: filesSchema,
        note: z.boolean().optional().describe("Neither the user nor the model sees it."),
      })
      .refine(({ text, files }) => text.trim() || files?.length, {
        path: ["text"],
        error: "cannot be blank",
      }),
    files: inFiles,
    status: 201,
    answer: messageSchema,
    handle(request) {
      const { caller, body } = request;
      const files = request.uploads.read(body.files);
      const once = onceOf(request, ["reply", body], files);
      return taskIn(request).perform("reply", caller, { ...body, files, once });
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
