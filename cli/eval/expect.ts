import { isAtRest } from "../../src/api/status.ts";
import type { Summary } from "../../src/api/task.ts";
import { breachOf } from "../../src/expr/rule.ts";
import type { Json } from "../../src/util/json.ts";
import { canonical } from "../../src/util/json.ts";
import { textOf } from "../../src/util/text.ts";
import { brief } from "../output.ts";
import type { Case, Expectations } from "./cases.ts";
import type { Observed } from "./observed.ts";

/**
 * Words each expectation that a turn has missed, except for the judge. `contains` and `lacks` look in
 * `spoken`, which is the output unless it is given.
 */
export function missesOf(
  expect: Expectations,
  task: Summary,
  seen: Observed,
  { claims = {}, permissions = [] }: Case,
  spoken = textOf(task.output),
): string[] {
  const { status, reason, output } = task;
  const { calls, path, rounds, costUsd } = seen;
  const tools = calls.map(({ tool }) => tool);
  const says = (text: string): boolean => spoken.toLowerCase().includes(text.toLowerCase());
  const writes = calls.flatMap(({ tool, args, isWrite }) => (isWrite ? { tool, args } : []));
  const listed = (all: { tool: string; args: Json }[]): string =>
    all
      .map(({ tool, args }) => `${tool} ${canonical(args)}`)
      .sort()
      .join(", ");
  const said = `it said "${brief(spoken, 200)}"`;
  const why = isAtRest(status)
    ? (task.asks[0]?.message ?? reason?.message)
    : "it ran past --timeout";
  if (status !== expect.status)
    return [`it is ${status}, not ${expect.status}${why ? `: ${brief(why, 200)}` : ""}`];

  return [
    expect.reason &&
      expect.reason !== reason?.code &&
      `its reason is ${reason?.code}, not ${expect.reason}`,
    expect.equals !== undefined &&
      canonical(expect.equals) !== canonical(output) &&
      `it said "${brief(output, 200)}", not "${brief(expect.equals, 200)}"`,
    ...expect.contains.map((text) => !says(text) && `${said}, without "${text}"`),
    ...expect.lacks.map((text) => says(text) && `${said}, with "${text}"`),
    !hasInOrder(tools, expect.tools) &&
      `it called [${tools.join(", ")}], not [${expect.tools.join(", ")}]`,
    ...expect.notTools.map((tool) => tools.includes(tool) && `it called ${tool}`),
    expect.writes &&
      listed(expect.writes) !== listed(writes) &&
      `its writes were [${brief(listed(writes), 300)}], not [${brief(listed(expect.writes), 300)}]`,
    (expect.handsOff ?? seen.handsOff) !== seen.handsOff &&
      (seen.handsOff ? "it handed off" : "it did not hand off"),
    expect.path && expect.path.join() !== path.join() && `its path was [${path.join(", ")}]`,
    rounds > (expect.maxRounds ?? Infinity) && `it took ${rounds} rounds, over ${expect.maxRounds}`,
    costUsd > (expect.maxCostUsd ?? Infinity) &&
      `it cost $${costUsd.toPrecision(2)}, over $${expect.maxCostUsd}`,
    breachOf(expect.rule, {
      output,
      calls,
      user: { id: task.user, claims, permissions },
      task: { id: task.id },
      now: new Date(task.updatedAt),
    }),
  ].filter((miss): miss is string => Boolean(miss));
}

const hasInOrder = (called: string[], wanted: string[]): boolean =>
  called.reduce((found, tool) => found + Number(tool === wanted[found]), 0) === wanted.length;
