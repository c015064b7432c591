import { z } from "zod";
import { summarySchema } from "../../api/task.ts";
import type { Pinned } from "../../config/configs.ts";
import { SSE_HEADERS } from "../../durable/sse.ts";
import { retrying, taskOf } from "../../durable/stubs.ts";
import { jsonObject } from "../../expr/schema.ts";
import { digest } from "../../util/text.ts";
import { type ApiRequest, type App, route } from "../api.ts";
import { reject, unlessRefused } from "../errors.ts";
import {
  arrivalOf,
  idempotencyOf,
  noteTask,
  randomId,
  seqSchema,
  streamFrom,
  taskIdIn,
  taskIn,
  waitSchema,
} from "../tasks.ts";

const whichConfig = z.enum(["pinned", "current"]).default("pinned");

const eventIn = ({ params }: ApiRequest): { seq: number } => ({ seq: Number(params.seq) || 0 });

const chosen = async ({
  deployment,
  env,
  body,
}: ApiRequest<{ config: string }>): Promise<Pinned | undefined> =>
  body.config === "current" ? (await deployment.current(env)).pinned : undefined;

/** The routes that read a task's journal. */
export function journalRoutes(app: App): void {
  route(app, {
    on: "GET /v1/tasks/{id}/events",
    summary: "Gets a task's events, or streams them with Accept: text/event-stream",
    headers: ["Last-Event-ID"],
    isList: true,
    query: z.object({ after: seqSchema.default(0) }),
    answer: z.object({
      events: z.array(
        z.looseObject({
          seq: z.int(),
          at: z.iso.datetime(),
          type: z.string(),
          turn: z.int(),
          path: z.string().optional(),
        }),
      ),
      more: z.boolean().optional().describe("Ask again, after the last seq."),
    }),
    streams: true,
    async handle(request) {
      const { c, caller, query } = request;
      if (!c.req.header("accept")?.includes("text/event-stream")) {
        return retrying(() => taskIn(request).query("events", caller, query));
      }
      const after = seqSchema.safeParse(c.req.header("last-event-id") || query.after);
      if (!after.success) reject("invalid", "Last-Event-ID must be the id of an event.");
      return c.newResponse(
        (await streamFrom(taskIn(request), { caller, after: after.data })).body,
        200,
        SSE_HEADERS,
      );
    },
  });

  route(app, {
    on: "GET /v1/tasks/{id}/events/{seq}/prompt",
    summary: "Makes the prompt of a model.started event again",
    role: "staff",
    answer: z.looseObject({ system: z.string(), exact: z.boolean() }),
    handle: (request) => taskIn(request).query("prompt", request.caller, eventIn(request)),
  });

  route(app, {
    on: "GET /v1/tasks/{id}/events/{seq}/graph",
    summary: "Describes the graph whose run starts at an event, as its turn had pinned it",
    role: "staff",
    answer: z.object({
      name: z.string(),
      start: z.string(),
      nodes: z.array(z.looseObject({ name: z.string(), type: z.string() })),
      cases: z
        .record(z.string(), z.int())
        .describe("The case that held at each switch, by the seq of its node.finished."),
    }),
    handle: (request) => taskIn(request).query("graph", request.caller, eventIn(request)),
  });

  route(app, {
    on: "GET /v1/tasks/{id}/events/{seq}/state",
    summary: "Gets the graph's state just after an event, and the keys that a fork could change",
    role: "staff",
    answer: z.object({
      graph: z.string(),
      state: jsonObject,
      working: z.string().optional().describe("The open node, if it has read its input."),
      changeable: z.array(z.string()),
    }),
    handle: (request) => taskIn(request).query("graphState", request.caller, eventIn(request)),
  });

  route(app, {
    on: "GET /v1/tasks/{id}/trace",
    summary: "Gets each turn's tree of runs",
    isList: true,
    role: "staff",
    query: z.object({
      after: seqSchema.optional().describe("Leaves out the runs that had ended by this event."),
      limit: z.coerce.number().int().positive().optional().describe("Of runs that start."),
    }),
    answer: z.object({
      turns: z.array(z.looseObject({ path: z.string(), kind: z.string() })),
      next: z.int().optional().describe("There are more runs. Ask again, with this as after."),
    }),
    handle: (request) =>
      retrying(() => taskIn(request).query("trace", request.caller, request.query)),
  });

  route(app, {
    on: "POST /v1/tasks/{id}/replay",
    summary: "Runs a task again from its journal, with no outside call",
    role: "staff",
    body: z.strictObject({ config: whichConfig }).prefault({}),
    answer: z.object({
      same: z.boolean(),
      difference: z
        .object({
          seq: z.int(),
          path: z.string(),
          recorded: z.string(),
          replayed: z.string(),
          lines: z.array(z.string()).optional(),
        })
        .optional(),
    }),
    handle: async (request) =>
      taskIn(request).query("replay", request.caller, { config: await chosen(request) }),
  });

  route(app, {
    on: "POST /v1/tasks/{id}/fork",
    summary: "Copies a task up to an event, and lets the copy go on",
    headers: ["Idempotency-Key", "traceparent"],
    role: "staff",
    body: z.strictObject({
      seq: z.int().positive(),
      config: whichConfig,
      state: jsonObject.optional(),
    }),
    query: waitSchema,
    status: 201,
    answer: summarySchema,
    async handle(request) {
      const { caller, body } = request;
      const idempotency = idempotencyOf(request, [taskIdIn(request), body]);
      const id = idempotency
        ? digest(JSON.stringify(["fork", caller.id, idempotency.key]))
        : randomId();
      const { pinned } = await request.deployment.current(request.env);
      const fork = {
        ...body,
        id,
        traceId: arrivalOf(request).traceId,
        config: await chosen(request),
        inRecovery: pinned.restore && (true as const),
      };
      const copy = unlessRefused(await taskIn(request).query("copy", caller, fork));
      await noteTask(request.env, copy.user, id);
      return taskOf(request.env, id).adopt(
        caller,
        { ...copy, once: idempotency },
        request.query.wait,
      );
    },
  });
}
