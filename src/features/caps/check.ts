import type { HarnessContext } from "../../harness/run-context.ts";
import type { Call, CallCheck, Demand } from "../../harness/tool/checks.ts";
import { overCall, PENDING } from "../../harness/tool/rules.ts";
import { type Ask, failed } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import type { Quota } from "../../task/hooks.ts";
import { canonical, ok, type Result } from "../../util/json.ts";
import { type Claim, claimsOf } from "./claim.ts";
import type { CapsSpec, Finding } from "./run.ts";

declare module "../../run/events.ts" {
  interface Ask {
    /** The cap that the call would pass. `used` leaves the call out. */
    cap?: { name: string; used: number; max: number };
  }
}

/** After a longer wait, as for a pause, an amount is taken again, so that it counts from when its call is sent. */
const FRESH_MS = 60_000;

/**
 * `before` asks the ledgers: it looks before anybody is asked, and takes as the last step before the call is sent.
 * `next` only acts on what they said, and so passes a call about which they have yet to be asked.
 */
export const capsCheck: CallCheck = {
  next(call, context) {
    const claims = claimsFor(call, context);
    if (claims === PENDING) return { awaits: "writes" };
    if (!claims.ok) return call.isDue ? { end: failed("forbidden", claims.message) } : "wait";
    const exceeded = findingsOn(claims.value, call, context)?.filter(({ fits }) => !fits) ?? [];
    const refusing = exceeded.find(({ name }) => call.tool.caps?.[name]?.over === "refuse");
    // An earlier call of the round may yet change the `max`.
    if (refusing && !call.isDue) return "wait";
    if (refusing) {
      // The totals may be other customers' business, so the model is not told them.
      const usual = `The call was not made, because it would pass the limit "${refusing.name}".`;
      return { end: failed("forbidden", call.tool.caps?.[refusing.name]?.message ?? usual) };
    }
    return exceeded[0] ? { needs: demandFor(exceeded[0]) } : "pass";
  },

  before(step, call, context) {
    const claims = claimsFor(call, context);
    if (claims === PENDING || !claims.ok || claims.value.length === 0) return undefined;
    const held = context.shared.capHolds?.[context.path];
    const isTaken = held && context.now < held.at + FRESH_MS;
    if (findingsOn(claims.value, call, context) && (step === "ask" || isTaken)) return undefined;
    // A holder that has given back can take no more, so the next take has a new one.
    const holder = step === "send" ? (held?.holder ?? String(context.seq)) : undefined;
    const spec: CapsSpec = {
      kind: "caps",
      name: "caps",
      claims: claims.value,
      holder,
    };
    return { start: spec };
  },
};

/** A backtest begins with empty caps, and counts across tasks itself. */
export function quotasOf(call: Call, context: HarnessContext): Result<Quota[]> {
  const claims = claimsFor(call, context);
  if (claims === PENDING) return ok([]);
  if (!claims.ok) return claims;
  return ok(
    claims.value.map(({ isApproved, ...claim }) => ({
      ...claim,
      over: call.tool.caps?.[claim.name]?.over ?? "refuse",
    })),
  );
}

/** Undos and stubs count for nothing. */
function claimsFor(
  { tool, args, state }: Call,
  context: HarnessContext,
): Result<Claim[]> | typeof PENDING {
  const { caps, stub } = tool;
  if (!caps || stub || state.spec.undoes) return ok([]);
  // A fallback is the same call as the one that it stands in for, which holds the caps that they share.
  const isHeld = (name: string): boolean =>
    Boolean(state.spec.after?.some((tool) => context.config.catalog[tool]?.caps?.[name]));
  const own = Object.fromEntries(Object.entries(caps).filter(([name]) => !isHeld(name)));
  const claims = overCall(args, context, (scope) => claimsOf(own, scope));
  if (claims === PENDING || !claims.ok) return claims;
  const isApproved = (claim: Claim): true | undefined =>
    state.approved.some((ask) => covers(ask, claim)) || undefined;
  return ok(claims.value.map((claim) => ({ ...claim, isApproved: isApproved(claim) })));
}

/** An approval lets one cap be passed, by no more than the amount that its approver was shown. */
const covers = ({ allows }: Ask, { key, amount }: Claim): boolean =>
  amount <= (allows?.[key] ?? -1);

/** What the ledgers last said, unless the claims have changed since, as by an edit or an approval. */
function findingsOn(
  claims: Claim[],
  { state }: Call,
  { read }: HarnessContext,
): Finding[] | undefined {
  const outcome = state.checks.caps;
  const findings =
    outcome?.status === "done" ? read(outcome.output as Ref<unknown> as Ref<Finding[]>) : undefined;
  const essence = (all: Claim[] = []): string =>
    canonical(all.map(({ key, amount, max, isApproved }) => [key, amount, max, isApproved]));
  return essence(findings) === essence(claims) ? findings : undefined;
}

function demandFor(finding: Finding): Demand {
  const { name, used, max, key, amount } = finding;
  return {
    for: "staff",
    lead: `This passes the cap "${name}": ${used} of ${max} is used, and this call adds ${amount}.`,
    fields: { cap: { name, used, max }, allows: { [key]: amount } },
    isMetBy: (ask) => covers(ask, finding),
  };
}
