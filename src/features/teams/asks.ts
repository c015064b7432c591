import { withDefaultsOf } from "../../expr/defaults.ts";
import type { HarnessContext } from "../../harness/run-context.ts";
import type { CallCheck } from "../../harness/tool/checks.ts";
import { parametersOf } from "../../harness/tool/parameters.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import { runContextOf } from "../../run/context.ts";
import type { Move } from "../../run/decide.ts";
import { isAboutCall } from "../../run/decide.ts";
import type { Ask } from "../../run/events.ts";
import { isKind } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import type { Run } from "../../run/tree.ts";
import { NOTHING } from "../../run/values.ts";
import { isStaff, refuse } from "../../task/access.ts";
import type { Json } from "../../util/json.ts";
import { isObject } from "../../util/json.ts";
import { ADMIN_ONLY } from "./config.ts";
import { isMember, teamOfCall } from "./team.ts";

/** A browser's result says what became of its call, as the answer to an outcome does. */
const decidesCall = (ask: Ask): boolean => isAboutCall(ask) || ask.kind === "client";

/** `edit` is the arguments that staff would put in place of the call's. */
function teamOfAsk(ask: Ask, run: Run, context: HarnessContext, edit?: Json): string | undefined {
  const call = toolStateOf(run);
  const spec =
    call?.spec ??
    (isKind(run.spec, "undo") ? { tool: run.spec.tool, undoes: run.spec.of } : undefined);
  if (!spec) return undefined;
  const written = edit === undefined ? context.read(ask.args ?? call?.args ?? NOTHING) : edit;
  const tool = context.config.catalog[spec.tool];
  // A default may be what decides the team.
  const args =
    tool && edit !== undefined ? withDefaultsOf(parametersOf(tool, context), written) : written;
  if (ask.handOff && isObject(args) && typeof args.team === "string") return args.team;
  return teamOfCall(spec, args, context);
}

/** Puts the team on an ask that is about to open. */
export function addTeam(run: Run, move: Move, context: HarnessContext): Move | undefined {
  if (!("record" in move) || move.record.type !== "ask.opened") return undefined;
  const { ask } = move.record;
  const team = (decidesCall(ask) || ask.handOff) && teamOfAsk(ask, run, context);
  return team ? { ...move, record: { ...move.record, ask: { ...ask, team } } } : undefined;
}

/** A user may confirm their own repeat, but not of a call that is a team's. */
export const repeatsGoToStaff: CallCheck = {
  next: () => "pass",
  approverOf: ({ fields }, { state, args }, context) =>
    fields?.repeats && teamOfCall(state.spec, args, context) ? "staff" : undefined,
};

export const refuseOutsider: NonNullable<Feature["refuseAnswer"]> = (
  run,
  { decision, value, config },
  caller,
  journal,
) => {
  const { ask } = run;
  // Staff who act for a user have no more rights than their own.
  const person = caller.actor ?? caller;
  if (!isStaff(person) || !decidesCall(ask) || decision === "reject") return undefined;
  // A fork, or a turn that has waited, may have pinned a config from before the tool had its team.
  const current = journal.compile(config);
  const contexts = [journal.config, current].map((each) => {
    const turn = journal.context(each, journal.now());
    return { ...runContextOf(run, turn), ...turn };
  });
  const barring = (edit?: Json): string | undefined => {
    const team = contexts
      .flatMap(
        (context, at) =>
          (at === 0 && edit === undefined && ask.team) ||
          (teamOfAsk(ask, run, context, edit) ?? []),
      )
      .find(
        (each) =>
          (each === ADMIN_ONLY || Object.hasOwn(current.desk.teams, each)) &&
          !isMember(person, each),
      );
    return team && (team === ADMIN_ONLY ? "the admin" : `the team ${team}`);
  };
  const decider = barring();
  if (decider) return refuse("forbidden", `Only ${decider} may decide this call.`);
  const approver = decision === "approve" && value !== undefined && barring(value);
  return approver
    ? refuse("forbidden", `With these changes, only ${approver} may approve this call.`)
    : undefined;
};
