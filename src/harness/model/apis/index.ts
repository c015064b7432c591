import type { JsonObject } from "../../../util/json.ts";
import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import { responses } from "./responses.ts";

export const APIS = { chat, responses, anthropic };
export type ApiName = keyof typeof APIS;
export const API_NAMES = Object.keys(APIS) as ApiName[];

/** Settings that only Chat Completions takes. A config that has one was written for that API. */
const CHAT_PARAMS =
  /^(n|seed|stop|logit_bias|logprobs|\w+_penalty|response_format|stream_options)$/;
const CLAUDE_PARAMS = /^(temperature|top_p|top_k|thinking|output_config|stop_sequences)$/;

/** The API to speak where the config names none. */
export function guessApi(url: URL, model: string, params: JsonObject): ApiName {
  const names = Object.keys(params);
  if (url.hostname === "api.anthropic.com") {
    return names.every((name) => CLAUDE_PARAMS.test(name)) ? "anthropic" : "chat";
  }
  const isAzure = url.hostname.endsWith(".azure.com") && url.pathname.startsWith("/openai/v1");
  const hasResponses = isAzure || /(^|\.)api\.openai\.com$/.test(url.hostname);
  if (!hasResponses || names.some((name) => CHAT_PARAMS.test(name))) return "chat";
  return needsResponses(model, params) ? "responses" : "chat";
}

/**
 * Whether the model can call tools only through Responses. Chat Completions refuses tools from
 * GPT-5.4 on if the model is told to reason, and from GPT-5.6 on always.
 */
function needsResponses(model: string, params: JsonObject): boolean {
  const [, major = "0", minor = "0"] = /\bgpt-(\d)(?:\.(\d+))?(?!\d)/.exec(model) ?? [];
  const isToldToReason = "reasoning_effort" in params || "reasoning" in params;
  const isNew = Number(major) * 100 + Number(minor) >= (isToldToReason ? 504 : 506);
  return isNew || /-(codex|pro)\b/.test(model);
}
