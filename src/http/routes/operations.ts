import { z } from "zod";
import { summarySchema } from "../../api/task.ts";
import { retrying, taskOf, tenantOf } from "../../durable/stubs.ts";
import { jsonObject, jsonValue } from "../../expr/schema.ts";
import type { Caller } from "../../task/access.ts";
import { GROUPINGS, statsSchema } from "../../tenant/stats.ts";
import { required } from "../../util/assert.ts";
import { isTimeZone } from "../../util/cron.ts";
import { digest } from "../../util/text.ts";
import { DAY_MS } from "../../util/time.ts";
import { type App, route } from "../api.ts";
import { grantSchema } from "../auth.ts";
import { reject } from "../errors.ts";
import { inInput } from "../redaction.ts";
import { arrivalOf, noteTask, randomId, requireAgent, waitSchema } from "../tasks.ts";
import { deletedSchema, deleteTasksOf } from "../users/delete.ts";
import { requireValid } from "./config.ts";

const LONGEST_PERIOD_DAYS = 366;

const timeSchema = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: "must be an ISO 8601 date or time",
  })
  .optional();

/** The routes for operating a deployment: statistics, deleting a user's tasks, and trials. */
export function operationRoutes(app: App): void {
  route(app, {
    on: "GET /v1/stats",
    summary:
      "Gives figures on the turns that ended in a period. The default is the last seven days",
    role: "staff",
    query: z.object({
      from: timeSchema,
      to: timeSchema,
      by: z.enum(GROUPINGS).default("agent"),
      agent: z.string().optional(),
      timeZone: z
        .string()
        .refine(isTimeZone, "must be a zone such as Europe/Berlin")
        .optional()
        .describe("The zone whose midnights divide the days. The default is UTC."),
    }),
    answer: statsSchema,
    handle({ env, query }) {
      const to = query.to ? Date.parse(query.to) : Date.now();
      const from = query.from ? Date.parse(query.from) : to - 7 * DAY_MS;
      if (from >= to || to - from > LONGEST_PERIOD_DAYS * DAY_MS) {
        reject("invalid", `"from" must be before "to", by ${LONGEST_PERIOD_DAYS} days at most.`);
      }
      return retrying(() => tenantOf(env).stats({ ...query, from, to }));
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
      user: grantSchema.shape.user.default("trial"),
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
      const config = { version: `trial-${digest(text).slice(0, 8)}`, text };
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
