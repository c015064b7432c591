import { z } from "zod";
import { summarySchema } from "../../api/task.ts";
import { retrying, taskOf, tenantOf } from "../../durable/stubs.ts";
import { jsonObject, jsonValue } from "../../expr/schema.ts";
import type { Caller } from "../../task/access.ts";
import { GROUPINGS, statsSchema } from "../../tenant/stats.ts";
import { required } from "../../util/assert.ts";
import { digest } from "../../util/text.ts";
import { type App, route } from "../api.ts";
import { grantSchema } from "../auth.ts";
import { periodOf, periodSchema } from "../filters.ts";
import { inInput } from "../redaction.ts";
import { arrivalOf, noteTask, randomId, requireAgent, waitSchema } from "../tasks.ts";
import { deletedSchema, deleteTasksOf } from "../users/delete.ts";
import { requireValid } from "./config.ts";

/** The routes for operating a deployment: statistics, deleting a user's tasks, and trials. */
export function operationRoutes(app: App): void {
  route(app, {
    on: "GET /v1/stats",
    summary:
      "Gives figures on the turns that ended in a period. The default is the last seven days",
    role: "staff",
    query: periodSchema.extend({
      by: z.enum(GROUPINGS).default("agent"),
      agent: z.string().optional(),
    }),
    answer: statsSchema,
    handle({ env, query }) {
      const period = periodOf(query);
      return retrying(() => tenantOf(env).stats({ ...query, ...period }));
    },
  });

  route(app, {
    on: "DELETE /v1/users/{user}/tasks",
    summary: "Deletes all of one user's tasks",
    role: "staff",
    answer: deletedSchema,
    handle: (request) => deleteTasksOf(required(request.params.user, "the user's id"), request),
  });

  route(app, {
    on: "POST /v1/trials",
    summary: "Starts a task under a config of its own, as a user who cannot see it",
    headers: ["traceparent"],
    role: "admin",
    body: grantSchema.pick({ claims: true }).extend({
      permissions: grantSchema.shape.permissions.or(z.literal("all")).default([]),
      // A recorded case may be a visitor's or a schedule's, and no user can open a trial anyway.
      user: z.string().min(1).max(256).default("trial"),
      agent: z.string(),
      input: jsonValue,
      config: jsonObject,
      metadata: jsonObject.optional(),
    }),
    usersWords: inInput,
    query: waitSchema,
    status: 201,
    answer: summarySchema,
    async handle(request) {
      const { user, permissions, claims, config: document, ...body } = request.body;
      requireValid(request, document);
      const text = JSON.stringify(document);
      requireAgent(body.agent, request.caller, request.deployment.configs.compile(text));
      // The caller takes the trial user's id but keeps the admin's role, since the response is for
      // the admin.
      const caller: Caller = { ...request.caller, id: user, permissions, claims };
      // A trial's writes are real, so it must know of a recovery as any task does.
      const { restore } = (await request.deployment.current(request.env)).pinned;
      const config = { version: `trial-${digest(text).slice(0, 8)}`, text, restore };
      const id = randomId();
      await noteTask(request.env, user, id);
      return taskOf(request.env, id).start(
        caller,
        { ...body, ...arrivalOf(request), id, config, trial: true },
        request.query.wait,
      );
    },
  });
}
