import { z } from "zod";
import { summarySchema } from "../../api/task.ts";
import { retrying, tenantOf } from "../../durable/stubs.ts";
import { type App, route } from "../api.ts";
import { randomId } from "../tasks.ts";

export function scheduleRoutes(app: App): void {
  route(app, {
    on: "GET /v1/schedules",
    summary: "Lists the schedules, with their next and last runs",
    isList: true,
    role: "staff",
    answer: z.object({
      schedules: z.array(
        z.object({
          name: z.string(),
          agent: z.string(),
          cron: z.string(),
          timeZone: z.string(),
          next: z.iso.datetime().nullable(),
          lastTask: z.string().optional(),
          problem: z
            .string()
            .optional()
            .describe("Why the last tick started no task, if it did not."),
        }),
      ),
    }),
    handle: async ({ env }) => ({ schedules: await retrying(() => tenantOf(env).schedules()) }),
  });

  route(app, {
    on: "POST /v1/schedules/{name}/run",
    summary: "Starts a schedule's task now",
    headers: ["Idempotency-Key"],
    role: "staff",
    status: 201,
    answer: summarySchema,
    handle({ c, env, params: { name = "" } }) {
      const key = `asked ${c.req.header("idempotency-key") ?? randomId()}`;
      return retrying(() => tenantOf(env).runSchedule(name, key));
    },
  });
}
