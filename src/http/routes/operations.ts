import { z } from "zod";
import { retrying, serviceOf, taskOf, tenantOf } from "../../durable/stubs.ts";
import { jsonObject, jsonValue } from "../../expr/schema.ts";
import type { Caller } from "../../task/access.ts";
import { summarySchema } from "../../task/views/summary.ts";
import { GROUPINGS, statsSchema } from "../../tenant/stats.ts";
import { catching } from "../../util/json.ts";
import { digest } from "../../util/text.ts";
import { DAY_MS } from "../../util/time.ts";
import { type ApiRequest, type App, route } from "../api.ts";
import { grantSchema } from "../auth.ts";
import { reject } from "../errors.ts";
import { arrivalOf, randomId, requireAgent, waitSchema } from "../tasks.ts";
import { requireValid } from "./config.ts";

const LONGEST_PERIOD_DAYS = 366;
/** One request deletes this many pages of 200 tasks, since its subrequests are limited. */
const PAGES_DELETED = 5;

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
        .refine(
          (timeZone) => catching(() => new Intl.DateTimeFormat("en", { timeZone })).ok,
          "must be a zone such as Europe/Berlin",
        )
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
    answer: z.object({
      deleted: z.int(),
      unsettled: z.array(z.string()).describe("The tasks that stay until a write is settled."),
      more: z.boolean().describe("Ask again for the rest."),
    }),
    handle: deleteTasks,
  });

  route(app, {
    on: "POST /v1/trials",
    summary: "Starts a task under a config of its own, as a user who cannot see it",
    role: "admin",
    body: grantSchema.pick({ claims: true }).extend({
      permissions: grantSchema.shape.permissions.or(z.literal("all")).default([]),
      user: grantSchema.shape.user.default("trial"),
      agent: z.string(),
      input: jsonValue,
      config: jsonObject,
      metadata: jsonObject.optional(),
    }),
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
      return taskOf(request.env, id).start(
        caller,
        { ...body, ...arrivalOf(request), id, config, trial: true },
        request.query.wait,
      );
    },
  });
}

async function deleteTasks({ env, caller, params: { user = "" } }: ApiRequest): Promise<object> {
  const unsettled: string[] = [];
  let deleted = 0;
  let cursor: string | undefined;
  for (let page = 0; page === 0 || (cursor && page < PAGES_DELETED); page++) {
    const listed = await retrying(() => tenantOf(env).tasks(caller, { user, cursor, limit: 200 }));
    await Promise.all(
      listed.tasks.map(async ({ id }) => {
        const refusal = await retrying(() => taskOf(env, id).delete({ dropsWebhooks: true }));
        if (!refusal) deleted++;
        if (refusal?.status === 409) unsettled.push(id);
      }),
    );
    cursor = listed.cursor ?? undefined;
  }
  await retrying(() => serviceOf(env, "webhooks").dropAllOf(user));
  return { deleted, unsettled, more: cursor !== undefined };
}
