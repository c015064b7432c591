import type OpenAI from "openai";
import { isObject, type JsonObject, toJson } from "../../../util/json.ts";
import type { Ending, ModelApi, ModelEvent, ModelRequest } from "../api.ts";
import { offeredSchema, type WireMessage } from "../dialect.ts";
import { ProviderError } from "../faults.ts";
import { dataUrlOf, type WireFile } from "../files.ts";
import { tokensOf } from "../price.ts";
import { DONE, readEvents } from "../stream.ts";
import { postToOpenAi } from "./post.ts";

type StreamEvent = OpenAI.Responses.ResponseStreamEvent & { error?: JsonObject };

/** What goes back with a reply, besides its text and its calls. */
type Fields = {
  /** The reasoning items, whose content is encrypted. */
  reasoning?: JsonObject[];
  /** The `phase` of the reply's last message. */
  phase?: string;
};

/** OpenAI's Responses API, used without state: reasoning comes back encrypted, and is sent again. */
export const responses: ModelApi = {
  async *stream(request, connection) {
    const response = await postToOpenAi(
      "/responses",
      bodyOf(request),
      request.endpoint,
      connection,
    );
    const fields: Fields = {};
    let calls = 0;

    for await (const event of readEvents<StreamEvent>(response, connection)) {
      if (event === DONE) return;
      if (event.error) throw new ProviderError(event.error);
      switch (event.type) {
        case "response.output_item.added":
          if (event.item.type === "message" && event.item.phase) fields.phase = event.item.phase;
          break;
        case "response.output_text.delta":
        case "response.refusal.delta":
          yield { type: "text", text: event.delta, isCommentary: fields.phase === "commentary" };
          break;
        case "response.output_item.done": {
          const { item } = event;
          if (item.type === "function_call") {
            const { call_id: id, name } = item;
            yield { type: "call", position: calls++, id, name, arguments: item.arguments };
          } else if (item.type === "reasoning" && item.encrypted_content) {
            const { type, id, encrypted_content } = item;
            fields.reasoning ??= [];
            fields.reasoning.push({ type, id, summary: toJson(item.summary), encrypted_content });
            yield { type: "reasoning", text: encrypted_content };
          }
          break;
        }
        case "response.completed":
        case "response.incomplete":
          if (fields.reasoning || fields.phase) yield { type: "native", fields };
          return yield* endOf(event.response);
        case "response.failed":
          throw new ProviderError(toJson(event.response.error));
        case "error":
          throw new ProviderError({ code: event.code, message: event.message });
      }
    }
  },
};

/** The API refuses a smaller cap. */
const LEAST_OUTPUT_TOKENS = 16;

function bodyOf(request: ModelRequest): object {
  const { endpoint } = request;
  const tools = request.tools.map((tool) => ({
    type: "function",
    ...tool,
    parameters: offeredSchema(tool.parameters, endpoint.dialect),
    strict: false,
  }));
  const params = paramsOf(request.params);
  const { tool_choice, parallel_tool_calls, ...withoutTools } = params;
  const withTools = { ...params, tools, tool_choice: request.toolChoice ?? tool_choice };
  return {
    store: false,
    ...(endpoint.dialect.encryptedReasoning && { include: ["reasoning.encrypted_content"] }),
    ...(tools.length > 0 ? withTools : withoutTools),
    model: endpoint.model,
    stream: true,
    max_output_tokens: Math.max(request.outputTokens, LEAST_OUTPUT_TOKENS),
    ...promptOf(request),
  };
}

/** From GPT-6.2, `instructions` are placed after the conversation, where they are never cached. */
function promptOf({ endpoint, system, messages, params, isOneOff }: ModelRequest): object {
  const input = messages.flatMap(toItems);
  if (!endpoint.dialect.cacheBreakpoints) return { instructions: system || undefined, input };
  const part: OpenAI.Responses.ResponseInputText = { type: "input_text", text: system };
  if (!isOneOff) part.prompt_cache_breakpoint = { mode: "explicit" };
  return {
    // In this mode a request with no breakpoint writes nothing to the cache, which would cost extra.
    ...(isOneOff && !params.prompt_cache_options && { prompt_cache_options: { mode: "explicit" } }),
    input: system ? [{ role: "developer", content: [part] }, ...input] : input,
  };
}

/**
 * Translates two settings from their Chat Completions names, since a config that names no `api` may
 * have been written for that API.
 */
function paramsOf({ reasoning_effort: effort, verbosity, ...params }: JsonObject): JsonObject {
  const { reasoning, text } = params;
  if (effort) params.reasoning = { effort, ...(isObject(reasoning) && reasoning) };
  if (verbosity) params.text = { verbosity, ...(isObject(text) && text) };
  return params;
}

/** With `auto`, newer models take a photo at its full size, and charge or refuse accordingly. */
const filePart = (file: WireFile): OpenAI.Responses.ResponseInputContent =>
  file.type === "application/pdf"
    ? { type: "input_file", filename: file.name, file_data: dataUrlOf(file) }
    : { type: "input_image", image_url: dataUrlOf(file), detail: "high" };

function toItems(message: WireMessage): object[] {
  if (message.role === "user") {
    const { role, content: text, files } = message;
    return [
      { role, content: files ? [...files.map(filePart), { type: "input_text", text }] : text },
    ];
  }
  if (message.role === "tool") {
    return [{ type: "function_call_output", call_id: message.id, output: message.content }];
  }
  const { reasoning = [], phase }: Fields = message.native?.fields ?? {};
  const { commentary, content } = message;
  return [
    ...reasoning,
    ...(commentary ? [{ role: "assistant", content: commentary, phase: "commentary" }] : []),
    ...(content ? [{ role: "assistant", content, phase }] : []),
    ...message.calls.map((call) => ({
      type: "function_call",
      call_id: call.id,
      name: call.name,
      arguments: call.arguments,
    })),
  ];
}

const ENDINGS: Record<string, Ending> = { max_output_tokens: "cut", content_filter: "refusal" };

function* endOf({ usage, incomplete_details }: OpenAI.Responses.Response): Generator<ModelEvent> {
  if (usage) {
    const tokens = tokensOf({
      input: usage.input_tokens,
      cached: usage.input_tokens_details?.cached_tokens,
      written: usage.input_tokens_details?.cache_write_tokens,
      output: usage.output_tokens,
      reasoning: usage.output_tokens_details?.reasoning_tokens,
    });
    yield { type: "usage", tokens, reported: toJson(usage) };
  }
  const reason = incomplete_details?.reason;
  if (reason) yield { type: "end", ending: ENDINGS[reason] ?? "error", reason };
  else yield { type: "end", ending: "whole", reason: "completed" };
}
