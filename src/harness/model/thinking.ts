// A fixed budget for thinking is part of a reply's cap on output, and is refused unless it is below it.

import { isObject, type JsonObject } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Model } from "../config.ts";
import { count } from "./price.ts";

/** Where `params` give the budget, for Anthropic and for OpenRouter. */
const PLACES = [
  ["thinking", "budget_tokens"],
  ["reasoning", "max_tokens"],
] as const;

/** Claude refuses a smaller budget. */
const LEAST_BUDGET_TOKENS = 1024;

function budgetIn(params: JsonObject): { key: string; field: string; tokens: number } | undefined {
  for (const [key, field] of PLACES) {
    const setting = params[key];
    const tokens = isObject(setting) ? count(setting[field]) : 0;
    if (tokens > 0) return { key, field, tokens };
  }
  return undefined;
}

/** The cap on output that a model's first attempt has. */
export function usualOutputTokens({ maxOutputTokens, contextTokens, params }: Model): number {
  const thinking = Math.min(budgetIn(params)?.tokens ?? 0, Math.floor(contextTokens / 2));
  return maxOutputTokens ?? LIMITS.outputTokens + thinking;
}

/** Lowers the budget, or turns thinking off, where a task's limits or a side call leave a low cap. */
export function withThinkingBelow(outputTokens: number, params: JsonObject): JsonObject {
  const budget = budgetIn(params);
  if (!budget || budget.tokens < outputTokens) return params;
  const { [budget.key]: setting, ...others } = params;
  const tokens = Math.floor(outputTokens / 2);
  if (tokens < LEAST_BUDGET_TOKENS || !isObject(setting)) return others;
  return { ...others, [budget.key]: { ...setting, [budget.field]: tokens } };
}
