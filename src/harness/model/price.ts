import type { Need, Usage } from "../../run/budget.ts";
import type { Model } from "../config.ts";

export interface Tokens {
  input: number;
  /** The part of `input` that the provider had cached. */
  cached: number;
  output: number;
}

const MILLION = 1_000_000;

export function usageOf({ price }: Model, { input, cached, output }: Tokens): Partial<Usage> {
  const usage = { modelCalls: 1, inputTokens: input, outputTokens: output };
  if (!price) return usage;
  const inputUsd = (input - cached) * price.input + cached * (price.cachedInput ?? price.input);
  return { ...usage, costUsd: (inputUsd + output * price.output) / MILLION };
}

export const needOf = (model: Model, inputTokens: number): Need => ({
  usage: usageOf(model, { input: inputTokens, cached: 0, output: 0 }),
  output: { maxTokens: model.maxOutputTokens, usdPerToken: (model.price?.output ?? 0) / MILLION },
});

/** A count from a provider, which must not be able to corrupt a budget. */
export const count = (reported: unknown): number =>
  typeof reported === "number" && reported > 0 ? Math.min(Math.ceil(reported), 2 ** 31) : 0;
