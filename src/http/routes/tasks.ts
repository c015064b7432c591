import { z } from "zod";
import { askSchema } from "../../api/ask.ts";
import { messageSchema } from "../../api/message.ts";
import { summarySchema } from "../../api/task.ts";
import { retrying, taskOf, tenantOf } from "../../durable/stubs.ts";
import { jsonObject, jsonValue } from "../../expr/schema.ts";
import { isStaff } from "../../task/access.ts";
import { required } from "../../util/assert.ts";
import { LIMITS } from "../../util/limits.ts";
import { digest } from "../../util/text.ts";
import { type App, route } from "../api.ts";
import { listSchema, listTasks } from "../filters.ts";
import { inInput } from "../redaction.ts";
import {
  arrivalOf,
  contextSchema,
  idempotencyOf,
  lastKnownBaseUrl,
  pageSchema,
  randomId,
  requireAgent,
  requireUserRate,
  sendAndWait,
  taskIdIn,
  taskIn,
  waitSchema,
} from "../tasks.ts";
import { filesSchema, inFiles } from "../uploads.ts";
import { requireRoomForVisitor } from "../visitor-storage.ts";

const STEERING = {
  stop: {
    summary:
      "Ends the work in hand, and drops no message. A call that waits for staff keeps waiting",
  },
  cancel: { summary: "Cancels the open turn, and drops queued messages" },
  pause: { summary: "Lets calls in flight finish, and starts no more", role: "staff" },
  resume: { summary: "Carries on after a pause", role: "staff" },
} as const;

const messageFields = {
  input: jsonValue,
  files: filesSchema,
  context: contextSchema,
  clientMessageId: z
    .string()
    .regex(/^[\w-]{1,64}$/, "up to 64 letters, digits, - or _")
    .optional()
    .describe("The message is shown with this, so that its sender can tell it from others."),
};

export function taskRoutes(app: App): void {
  const answersTask = { query: waitSchema, answer: summarySchema };

  route(app, {
    on: "POST /v1/tasks",
    summary: "Starts a task",
    headers: ["Idempotency-Key", "traceparent"],
    body: z.strictObject({
      agent: z.string(),
      ...messageFields,
      metadata: jsonObject.optional(),
    }),
    files: inFiles,
    usersWords: inInput,
    status: 201,
    ...answersTask,
    async handle(request) {
      const { env, caller, body } = request;
      const { pinned, config } = await request.deployment.current(env);
      requireAgent(body.agent, caller, config);
      const files = request.uploads.read(body.files);
      const keyed = idempotencyOf(request, body, files);
      const id = keyed ? digest(JSON.stringify(["start", caller.id, keyed.key])) : randomId();
      await requireUserRate(request, id);
      await requireRoomForVisitor(request, id, [body, files]);
      // If the caller sent no `Idempotency-Key`, the task's id serves as one, so our retries are
      // safe.
      const idempotency = { key: "start", hash: keyed?.hash ?? id };
      const arrival = arrivalOf(request);
      arrival.origin ||= await lastKnownBaseUrl(request, config);
      const start = { ...body, ...arrival, id, files, once: idempotency, config: pinned };
      return sendAndWait(request, (wait) =>
        retrying(() => taskOf(env, id).start(caller, start, wait)),
      );
    },
  });

  route(app, {
    on: "GET /v1/tasks",
    summary: "Lists tasks, newest first",
    isList: true,
    query: listSchema,
    answer: z.object({ tasks: z.array(summarySchema), cursor: z.string().nullable() }),
    handle: listTasks,
  });

  route(app, {
    on: "GET /v1/tasks/{id}",
    summary: "Gets a task",
    ...answersTask,
    handle: (request) => retrying(() => taskIn(request).get(request.caller, request.query.wait)),
  });

  route(app, {
    on: "DELETE /v1/tasks/{id}",
    summary: "Deletes a task, and frees its storage",
    role: "staff",
    status: 204,
    handle: (request) => taskIn(request).delete({ by: request.caller.id }),
  });

  route(app, {
    on: "POST /v1/tasks/{id}/messages",
    summary: "Starts the next turn, or answers the user's open ask",
    headers: ["Idempotency-Key"],
    body: z.strictObject({
      ...messageFields,
      ifBusy: z.enum(["queue", "interrupt", "reject"]).default("queue"),
    }),
    files: inFiles,
    usersWords: inInput,
    status: 202,
    ...answersTask,
    async handle(request) {
      await requireUserRate(request);
      const { pinned } = await request.deployment.current(request.env);
      const { caller, body } = request;
      const files = request.uploads.read(body.files);
      await requireRoomForVisitor(request, taskIdIn(request), [body, files]);
      const message = {
        ...body,
        files,
        config: pinned,
        once: idempotencyOf(request, body, files),
      };
      return sendAndWait(request, (wait) => taskIn(request).change("send", caller, message, wait));
    },
  });

  route(app, {
    on: "GET /v1/tasks/{id}/messages",
    summary: "Gets the conversation as its user saw it",
    isList: true,
    query: z.object({
      limit: z.coerce
        .number()
        .int()
        .positive()
        .optional()
        .describe("Gives only the newest so many."),
      before: z.string().optional().describe("Gives only those before the message with this id."),
      replaced: z.stringbool().optional().describe("Adds those that an edit or a cancel removed."),
    }),
    answer: z.object({
      messages: z.array(messageSchema),
      more: z.boolean().describe("Older ones exist."),
    }),
    handle: (request) =>
      retrying(() => taskIn(request).query("messages", request.caller, request.query)),
  });

  route(app, {
    on: "POST /v1/tasks/{id}/asks/{askId}",
    summary: "Answers an ask",
    body: z.strictObject({
      decision: z.string(),
      value: jsonValue.optional(),
      note: z.string().max(LIMITS.messageBytes).optional(),
    }),
    usersWords: (body, caller) =>
      isStaff(caller)
        ? []
        : [
            [body, "value"],
            [body, "note"],
          ],
    ...answersTask,
    async handle(request) {
      // A reply is a message by another route, and costs as much.
      if (request.body.decision === "reply") await requireUserRate(request);
      const { pinned: config } = await request.deployment.current(request.env);
      const decision = {
        ...request.body,
        askId: required(request.params.askId, "the ask's id"),
        config,
      };
      return taskIn(request).change("answer", request.caller, decision, request.query.wait);
    },
  });

  route(app, {
    on: "GET /v1/asks",
    summary: "Lists the open asks that the caller may answer",
    isList: true,
    query: pageSchema,
    answer: z.object({
      asks: z.array(askSchema.extend({ taskId: z.string(), agent: z.string(), user: z.string() })),
      cursor: z.string().nullable(),
    }),
    handle: ({ env, caller, query }) => retrying(() => tenantOf(env).asks(caller, query)),
  });

  for (const name of ["cancel", "pause", "resume", "stop"] as const) {
    route(app, {
      on: `POST /v1/tasks/{id}/${name}`,
      ...STEERING[name],
      ...answersTask,
      handle: (request) =>
        taskIn(request).change(name, request.caller, undefined, request.query.wait),
    });
  }
}
