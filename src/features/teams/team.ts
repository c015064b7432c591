import type { Config } from "../../config/schema.ts";
import { extend } from "../../expr/expression.ts";
import { renderText } from "../../expr/template.ts";
import type { HarnessContext } from "../../harness/run-context.ts";
import { ruleScope } from "../../harness/tool/scope.ts";
import type { ToolSpec } from "../../harness/tool/state.ts";
import type { Feature } from "../../run/feature.ts";
import { isWithin } from "../../run/tree.ts";
import type { Caller } from "../../task/access.ts";
import type { Json } from "../../util/json.ts";
import { ADMIN_ONLY } from "./config.ts";

declare module "../../harness/run-context.ts" {
  interface SharedState {
    /** Staff have written in the user's name, or a follow-up comes after a revoke, so `user.claims` is not what the user's own token says. */
    areClaimsUnknown?: true;
  }
}

export const noteWhoseClaims: NonNullable<Feature["fold"]> = ({ type }, { state }, taken) => {
  if (type !== "turn.started" || taken?.claims === undefined) return;
  state.shared.areClaimsUnknown = Boolean(taken.actedBy) || taken.author !== "user" || undefined;
};

/** A call, or an undo that could not be made. */
type About = Pick<ToolSpec, "tool" | "after" | "undoes">;

/** The team that must decide a call with these arguments, if one must. */
export function teamOfCall(
  { tool, after = [], undoes }: About,
  args: Json,
  context: HarnessContext,
): string | undefined {
  const { config, shared, turn, read } = context;
  const templateOf = (name: string): string | undefined => config.catalog[name]?.team;
  const own = [tool, ...after].map(templateOf).find(Boolean);
  if (own) return teamFrom(own, args, context);
  const undone =
    undoes &&
    shared.calls.findLast(
      (call) => call.turn === turn && isWithin(call.path, undoes) && templateOf(call.tool),
    );
  return undone ? teamFrom(templateOf(undone.tool) ?? "", read(undone.args), context) : undefined;
}

function teamFrom(template: string, args: Json, context: HarnessContext): string {
  const team = renderText(template, ruleScope(args, withKnownClaims(context)));
  return team.ok && Object.hasOwn((context.config as Config).desk.teams, team.value)
    ? team.value
    : ADMIN_ONLY;
}

/** Staff must not choose a call's team by leaving the user's claims out, so a template that reads them then fails. */
function withKnownClaims(context: HarnessContext): HarnessContext {
  if (!context.shared.areClaimsUnknown) return context;
  const user = {
    ...context.user,
    get claims(): never {
      throw new Error("the user's claims are not known");
    },
  };
  return { ...context, scope: extend(context.scope, { user }) };
}

export const isMember = (
  { role, teams = [] }: Pick<Caller, "role" | "teams">,
  team: string,
): boolean => role === "admin" || (team !== ADMIN_ONLY && teams.includes(team));
