// How many tokens a model may charge for a prompt. Budgets reserve this much, so it errs high.

import type { FileRecord } from "../../conversation/file.ts";
import type { Model } from "../config.ts";
import { CAUTIOUS_BYTES_PER_TOKEN } from "./prompt.ts";

/** Claude averages 2.5 characters to a token, which is fewer than other models do. */
const CLAUDE_BYTES_PER_TOKEN = 2.4;
/** Claude charges up to 4,784 tokens for an image, and OpenAI less at high detail. */
const MOST_IMAGE_TOKENS = 4800;
/** Claude reads each page of a PDF as text and as a large image, at about twice the usual cost. */
const CLAUDE_PDF_FACTOR = 2;

/** A decision cannot read `env`, so a model whose name comes from there may be Claude too. */
const mayBeClaude = ({ api, baseUrl, model }: Model): boolean =>
  api === "anthropic" || baseUrl.includes("anthropic") || /claude|anthropic|\$\{/i.test(model);

export const bytesPerToken = (model: Model): number =>
  mayBeClaude(model) ? CLAUDE_BYTES_PER_TOKEN : CAUTIOUS_BYTES_PER_TOKEN;

export function tokensOfFile({ type, tokens }: FileRecord, model: Model): number {
  if (type === "application/pdf") return mayBeClaude(model) ? tokens * CLAUDE_PDF_FACTOR : tokens;
  // A model with a small window scales an image down to far less, and must still be shown one.
  return Math.min(MOST_IMAGE_TOKENS, Math.ceil(model.contextTokens / 2));
}
