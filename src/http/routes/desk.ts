import { z } from "zod";
import { messageSchema } from "../../api/message.ts";
import { summarySchema } from "../../api/task.ts";
import { retrying, tenantOf } from "../../durable/stubs.ts";
import { type App, route } from "../api.ts";
import { idempotencyOf, pageSchema, taskIn } from "../tasks.ts";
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
      team: z
        .string()
        .optional()
        .describe(
          "Only the tasks with an ask for this team, or for one of several with commas between.",
        ),
      unassigned: z.stringbool().optional().describe("Only the tasks that nobody has."),
    }),
    answer: z.object({
      tasks: z.array(summarySchema),
      cursor: z.string().nullable(),
      total: z.int().describe("In all pages, counted up to 1,000."),
      waiting: z.int().describe("Those of them that need staff now."),
    }),
    handle: ({ env, caller, query }) =>
      retrying(() => tenantOf(env).inbox(caller, { ...query, team: query.team?.split(",") })),
  });

  route(app, {
    on: "POST /v1/tasks/{id}/replies",
    summary: "Says something to the task's user, or leaves a note for colleagues",
    headers: ["Idempotency-Key"],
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
      const idempotency = idempotencyOf(request, ["reply", body], files);
      return taskIn(request).perform("reply", caller, { ...body, files, once: idempotency });
    },
  });
}
