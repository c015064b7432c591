// The query parameters that choose a period, or some tasks.

import { z } from "zod";
import { STATUSES } from "../api/status.ts";
import type { Summary } from "../api/task.ts";
import { NONE, OUTCOMES } from "../api/task.ts";
import { retrying, tenantOf } from "../durable/stubs.ts";
import { isStaff } from "../task/access.ts";
import { isTimeZone } from "../util/cron.ts";
import { DAY_MS } from "../util/time.ts";
import type { ApiRequest } from "./api.ts";
import { reject } from "./errors.ts";
import { pageSchema } from "./tasks.ts";

const LONGEST_PERIOD_DAYS = 366;

const timeSchema = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: "must be an ISO 8601 date or time",
  })
  .optional();

export const periodSchema = z.object({
  from: timeSchema,
  to: timeSchema,
  timeZone: z
    .string()
    .refine(isTimeZone, "must be a zone such as Europe/Berlin")
    .optional()
    .describe("The zone whose midnights divide the days. The default is UTC."),
});

/** The default is the last seven days. */
export function periodOf(query: { from?: string; to?: string }): { from: number; to: number } {
  const to = query.to ? Date.parse(query.to) : Date.now();
  const from = query.from ? Date.parse(query.from) : to - 7 * DAY_MS;
  if (from >= to || to - from > LONGEST_PERIOD_DAYS * DAY_MS)
    reject("invalid", `"from" must be before "to", by ${LONGEST_PERIOD_DAYS} days at most.`);
  return { from, to };
}

export const listSchema = pageSchema.extend({
  status: z.enum(STATUSES).optional(),
  agent: z.string().optional(),
  user: z.string().optional(),
  chat: z.string().optional(),
  traceId: z.string().optional(),
  channel: z.string().optional().describe(`A channel's name, or ${NONE}.`),
  takenBy: z.string().optional().describe("A member of staff's id, or * for anybody (staff)."),
  search: z
    .string()
    .trim()
    .max(256)
    .optional()
    .describe(
      "The beginning of a task's id or a user's, a whole trace, chat or address, or words of a title.",
    ),
  rating: z.enum(["up", "down"]).optional().describe("It has a message that was rated so."),
  outcome: z.enum(OUTCOMES).optional().describe("For staff."),
  topic: z.string().optional().describe(`The topic of its review, or ${NONE} (staff).`),
  waited: z.enum(["true"]).optional().describe("It has been in the Inbox (staff)."),
  from: timeSchema.describe("It began at this time or later."),
  to: timeSchema.describe("It began before this time."),
});

const FOR_STAFF = ["takenBy", "outcome", "topic", "waited"] as const;

export function listTasks({
  env,
  caller,
  query,
}: ApiRequest<unknown, z.infer<typeof listSchema>>): Promise<{
  tasks: Summary[];
  cursor: string | null;
}> {
  const barred = isStaff(caller) ? undefined : FOR_STAFF.find((name) => query[name] !== undefined);
  if (barred) reject("forbidden", `Only staff may list by ${barred}.`);
  const [from, to] = [query.from, query.to].map((time) => (time ? Date.parse(time) : undefined));
  return retrying(() =>
    tenantOf(env).tasks(caller, { ...query, from, to, waited: Boolean(query.waited) }),
  );
}
