import { z } from "zod";
import type { Result } from "../util/json.ts";
import { holds, type Scope } from "./expression.ts";

export const conditionSchema = z.strictObject({ rule: z.string(), message: z.string().optional() });

export const ruleSchema = z.union([z.string(), z.array(conditionSchema)]);
export type Rule = z.infer<typeof ruleSchema>;

export const conditionsIn = (rule: Rule | undefined): Exclude<Rule, string> =>
  typeof rule === "string" ? [{ rule }] : (rule ?? []);

/**
 * Returns a message for the first condition that does not hold. One that cannot be evaluated counts
 * as not holding.
 */
export const breachOf = (rule: Rule | undefined, scope: Scope): string | undefined =>
  firstBreach(rule, (condition) => holds(condition, scope));

/** Like `breachOf`, for a caller that evaluates the conditions itself. */
export function firstBreach(
  rule: Rule | undefined,
  test: (condition: string) => Result<boolean>,
): string | undefined {
  for (const each of conditionsIn(rule)) {
    const result = test(each.rule);
    if (result.ok && result.value) continue;
    if (each.message) return each.message;
    return result.ok
      ? `This must hold first: ${each.rule}`
      : `A rule could not be checked: ${result.message}`;
  }
  return undefined;
}
