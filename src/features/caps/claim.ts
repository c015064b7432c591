import type { Scope } from "../../expr/expression.ts";
import { render, renderText } from "../../expr/template.ts";
import { error, ok, type Result } from "../../util/json.ts";
import { digest } from "../../util/text.ts";
import type { Cap } from "./config.ts";

/** What one call asks of one cap. */
export interface Claim {
  name: string;
  /** A hash of the cap's name and of its `per`. Claims with the same key count together. */
  key: string;
  amount: number;
  max: number;
  days?: number;
  /** Staff have let this amount pass the cap. */
  isApproved?: true;
}

/** The counts are spread over sixteen objects by their keys, so that no one object is a ceiling. */
export const ledgerOf = ({ key }: Pick<Claim, "key">): string => key.charAt(0);

export function claimsOf(caps: Record<string, Cap>, scope: Scope): Result<Claim[]> {
  const claims: Claim[] = [];
  for (const [name, cap] of Object.entries(caps)) {
    const claim = claimOf(name, cap, scope);
    if (!claim.ok) return error(`The cap ${name} could not be checked: ${claim.message}`);
    claims.push(claim.value);
  }
  return ok(claims);
}

function claimOf(name: string, cap: Cap, scope: Scope): Result<Claim> {
  const per = renderText(cap.per ?? "", scope);
  if (!per.ok) return per;
  const amount = quantityOf("amount", cap, scope);
  if (!amount.ok) return amount;
  const max = quantityOf("max", cap, scope);
  if (!max.ok) return max;
  // A service may take "a1 " for "A1", and a model could then begin the count again.
  const key = digest(`${name} ${per.value.normalize("NFKC").trim().toLowerCase()}`);
  return ok({ name, key, amount: amount.value, max: max.value, days: cap.days });
}

function quantityOf(field: "amount" | "max", cap: Cap, scope: Scope): Result<number> {
  const found = render(cap[field], scope);
  if (!found.ok) return found;
  const { value } = found;
  return typeof value === "number" && value >= 0
    ? ok(value)
    : error(`its ${field} must be a number, and not a negative one.`);
}
