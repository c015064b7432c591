import type { HarnessContext } from "../../harness/run-context.ts";
import type { Call, CallCheck, Demand } from "../../harness/tool/checks.ts";
import { overCall, PENDING } from "../../harness/tool/rules.ts";
import { type Ask, failed } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import { canonical, ok, type Result } from "../../util/json.ts";
import { type Claim, claimsOf } from "./claim.ts";
import type { CapsSpec, Finding } from "./run.ts";

declare module "../../run/events.ts" {
  interface Ask {
    /** The cap that the call would pass. `used` leaves the call out. */
    cap?: { name: string; used: number; max: number };
  }
}

/** The ledgers are looked at before anybody is asked, and the amounts are taken as the last step before the call is sent. */
export const capsCheck: CallCheck = {
  next(call, context) {
    const claims = claimsFor(call, context);
    if (claims === PENDING) return { awaits: "writes" };
    if (!claims.ok) return call.isDue ? { end: failed("forbidden", claims.message) } : "wait";
    const passed = findingsOn(claims.value, call, context)?.filter(({ fits }) => !fits) ?? [];
    const refusing = passed.find(({ name }) => call.tool.caps?.[name]?.over === "refuse");
    if (refusing) {
      // The totals may be other customers' business, so the model is not told them.
      const usual = `The call was not made, because it would pass the limit "${refusing.name}".`;
      return { end: failed("forbidden", call.tool.caps?.[refusing.name]?.message ?? usual) };
    }
    return passed[0] ? { needs: demandFor(passed[0]) } : "pass";
  },

  before(step, call, context) {
    const claims = claimsFor(call, context);
    if (claims === PENDING || !claims.ok || claims.value.length === 0) return undefined;
    const isTaken = context.shared.capHolds?.[context.path] !== undefined;
    if (findingsOn(claims.value, call, context) && (step === "ask" || isTaken)) return undefined;
    const spec: CapsSpec = {
      kind: "caps",
      name: "caps",
      claims: claims.value,
      takes: step === "send" || undefined,
    };
    return { start: spec };
  },
};

/** Undos and stubs count for nothing. */
function claimsFor(
  { tool, args, state }: Call,
  context: HarnessContext,
): Result<Claim[]> | typeof PENDING {
  const { caps, stub } = tool;
  if (!caps || stub || state.spec.undoes) return ok([]);
  const claims = overCall(args, context, (scope) => claimsOf(caps, scope));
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
    canonical(all.map(({ key, amount, isApproved }) => [key, amount, isApproved]));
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
