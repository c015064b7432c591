import { isObject, type JsonObject } from "../../../util/json.ts";
import { gptVersionOf } from "../gpt-version.ts";
import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import { responses } from "./responses.ts";

export const APIS = { chat, responses, anthropic };
export type ApiName = keyof typeof APIS;
export const API_NAMES = Object.keys(APIS) as ApiName[];

/** Settings that only Chat Completions takes. A config that has one was written for that API. */
const CHAT_PARAMS =
  /^(n|seed|stop|logit_bias|logprobs|\w+_penalty|response_format|stream_options)$/;
/** Settings that both of OpenAI's APIs take, and Anthropic's refuses. */
const OPENAI_PARAMS =
  /^(user|store|reasoning(_effort)?|verbosity|parallel_tool_calls|top_logprobs|max_completion_tokens|safety_identifier|prompt_cache_\w+|modalities|prediction|audio)$/;

/** The API to speak where the config names none. */
export function guessApi(url: URL, model: string, params: JsonObject): ApiName {
  if (Object.keys(params).some((name) => CHAT_PARAMS.test(name))) return "chat";
  if (isAnthropic(url)) return isWrittenForOpenAi(params) ? "chat" : "anthropic";
  return hasResponses(url, model) && needsResponses(model, params) ? "responses" : "chat";
}

const isAnthropic = ({ hostname, pathname }: URL): boolean =>
  hostname === "api.anthropic.com" ||
  (hostname === "gateway.ai.cloudflare.com" && /\/anthropic\/v1\/?$/.test(pathname));

const isWrittenForOpenAi = ({ tool_choice: choice, ...params }: JsonObject): boolean =>
  Object.keys(params).some((name) => OPENAI_PARAMS.test(name)) ||
  (isObject(choice) ? choice.type === "function" : choice !== undefined);

/** AI Gateway ends its addresses in these ways, on Cloudflare's hosts and on a custom domain. */
const GATEWAY_PATH = /\/(openai(\/v1)?|ai\/v1)\/?$/;

function hasResponses({ hostname, pathname }: URL, model: string): boolean {
  if (hostname.endsWith(".azure.com")) return pathname.startsWith("/openai/v1");
  // A gateway also serves other makers' models, which have only Chat Completions.
  const isGptAtGateway = GATEWAY_PATH.test(pathname) && gptVersionOf(model) > 0;
  return isGptAtGateway || /(^|\.)api\.openai\.com$/.test(hostname);
}

/**
 * Whether the model can call tools only through Responses. Chat Completions refuses tools from
 * GPT-5.4 on if the model is told to reason, and from GPT-5.6 on always.
 */
function needsResponses(model: string, params: JsonObject): boolean {
  const isToldToReason = "reasoning_effort" in params || "reasoning" in params;
  const isNew = gptVersionOf(model) >= (isToldToReason ? 504 : 506);
  return isNew || /-(codex|pro)\b/.test(model);
}
