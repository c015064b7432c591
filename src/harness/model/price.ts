import type { Need, Usage } from "../../run/budget.ts";
import type { Model } from "../config.ts";

export interface Tokens {
  input: number;
  /** The parts of `input` that were read from the provider's cache, and written to it. */
  cached: number;
  written: number;
  output: number;
  /** The part of `output` that was thinking, or 0 if the provider does not say. */
  reasoning: number;
}

const MILLION = 1_000_000;

/** Sanitises a token count from a provider, so that a wrong one cannot corrupt a budget. */
export const count = (reported: unknown): number =>
  typeof reported === "number" && reported > 0 ? Math.min(Math.ceil(reported), 2 ** 31) : 0;

/** Turns a provider's counts into whole numbers whose cached parts do not exceed the input. */
export function tokensOf(reported: Partial<Record<keyof Tokens, unknown>>): Tokens {
  const input = count(reported.input);
  const cached = Math.min(count(reported.cached), input);
  const written = Math.min(count(reported.written), input - cached);
  const output = count(reported.output);
  return { input, cached, written, output, reasoning: count(reported.reasoning) };
}

export function usageOf({ price }: Model, tokens: Tokens): Partial<Usage> {
  const { input, cached, written, output } = tokens;
  const usage: Partial<Usage> = { modelCalls: 1, inputTokens: input, outputTokens: output };
  if (cached > 0) usage.cachedTokens = cached;
  if (!price) return usage;
  const inputUsd =
    (input - cached - written) * price.input +
    cached * (price.cachedInput ?? price.input) +
    written * (price.cacheWrite ?? price.input);
  return { ...usage, costUsd: (inputUsd + output * price.output) / MILLION };
}

/** What a call must reserve. Its whole prompt may be written to a cache, which can cost extra. */
export function needOf(model: Model, input: number, maxTokens: number): Need {
  const { price } = model;
  const written = price?.cacheWrite && price.cacheWrite > price.input ? input : 0;
  return {
    usage: usageOf(model, tokensOf({ input, written })),
    output: { maxTokens, usdPerToken: (price?.output ?? 0) / MILLION },
  };
}
