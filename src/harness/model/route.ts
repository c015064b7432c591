import { reachable } from "../../expr/checker.ts";
import { digest } from "../../util/text.ts";
import type { HarnessSettings } from "../config.ts";
import type { HarnessContext } from "../run-context.ts";
import { bytesPerToken } from "./estimate.ts";
import { usualOutputTokens } from "./thinking.ts";

/** Resolves a name to a model. A route always gives the same user, or task, the same model. */
export function chooseModel(
  name: string,
  { config, user, taskId }: Pick<HarnessContext, "config" | "user" | "taskId">,
): string {
  const route = config.routes[name];
  if (!route) return name;
  // Each key has a fixed point on a line, and models take stretches of the line in name order.
  // Raising a share of a two-way split therefore moves keys only toward that model.
  const shares = Object.entries(route.split).sort(([a], [b]) => (a < b ? -1 : 1));
  const total = shares.reduce((sum, [, share]) => sum + share, 0);
  const hash = digest(`${name} ${route.by === "user" ? user.id : taskId}`);
  let point = (Number.parseInt(hash.slice(0, 8), 16) / 2 ** 32) * total;
  for (const [model, share] of shares) {
    point -= share;
    if (point < 0) return model;
  }
  return name;
}

/** Every model that a call to this name may reach, through routes and fallbacks. */
export function modelsBehind(name: string, { models, routes }: HarnessSettings): string[] {
  const names = reachable([name], (each) => [
    ...Object.keys(routes[each]?.split ?? {}),
    ...[models[each]?.fallback ?? []].flat(),
  ]);
  return [...names].filter((each) => models[each]);
}

/** The most bytes of a prompt that fit this model, and any that it may fall back on. */
export function roomOfModel(
  model: string,
  context: Pick<HarnessContext, "config" | "user" | "taskId">,
): number {
  const rooms = modelsBehind(chooseModel(model, context), context.config)
    .flatMap((name) => context.config.models[name] ?? [])
    .map((each) => (each.contextTokens - usualOutputTokens(each)) * bytesPerToken(each));
  return Math.floor(Math.min(...rooms));
}
