import { z } from "zod";
import type { Checker } from "../expr/checker.ts";
import { jsonValue } from "../expr/schema.ts";
import { expressionsIn, render } from "../expr/template.ts";
import { mismatch } from "../expr/validate.ts";
import type { Names } from "../harness/check.ts";
import { isTimeZone, tickAfter } from "../util/cron.ts";
import { catching, type Json, type Result } from "../util/json.ts";
import type { Config } from "./schema.ts";

export const scheduleSchema = z.strictObject({
  cron: z.string().trim().describe("Five fields, or six with seconds first."),
  timeZone: z.string().default("UTC"),
  agent: z.string().describe("An agent or a graph. It need not be public."),
  input: jsonValue.default("").describe("A template, in which now is the time of the tick."),
  permissions: z.array(z.string()).default([]),
});
export type Schedule = z.infer<typeof scheduleSchema>;

export const inputOf = (
  { input, permissions }: Schedule,
  user: string,
  taskId: string,
  tick: number,
): Result<Json> =>
  render(input, {
    user: { id: user, claims: {}, permissions },
    task: { id: taskId },
    now: new Date(tick),
  });

export function checkSchedule(
  schedule: Schedule,
  config: Config,
  names: Names,
  check: Checker,
): void {
  const { cron, timeZone, agent, input, permissions } = schedule;
  check.at("agent").name("agent or graph", agent, new Set([...names.agents, ...names.graphs]));
  check.at("input").template(input);
  check.permissions(permissions);
  check.at("cron").report(problemWithCron(cron));
  if (!isTimeZone(timeZone)) check.at("timeZone").report("must be a zone such as Europe/Berlin");
  if (expressionsIn(input).length === 0)
    check.at("input").report(mismatch(config.graphs[agent]?.input, input));
}

function problemWithCron(cron: string): string | undefined {
  const fields = cron.split(/\s+/).length;
  if (fields < 5 || fields > 6 || cron.includes(":"))
    return 'must have five fields, as "0 9 * * 1" does, or six with seconds first';
  const tick = catching(() => tickAfter({ cron, timeZone: "UTC" }, Date.UTC(2026, 0)));
  if (!tick.ok) return tick.message.replace(/^\w+: /, "");
  return tick.value === undefined ? "there is no such date, so it would never run" : undefined;
}
