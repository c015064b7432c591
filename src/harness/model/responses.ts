import type OpenAI from "openai";
import type { Json, JsonObject } from "../../run/json.ts";
import { forOwner, offeredSchema, type WireMessage } from "./dialect.ts";
import type { Draft, ModelApi, ModelRequest } from "./draft.ts";
import { InStreamError } from "./faults.ts";
import { count } from "./price.ts";

/** The Responses API, used without state: reasoning comes back encrypted, and is sent again. */
export const responses: ModelApi = {
  send(client, request) {
    const body = bodyOf(request) as OpenAI.Responses.ResponseCreateParamsStreaming;
    return client.responses.create(body, { signal: request.signal }).asResponse();
  },
  reader: (draft) => (event: OpenAI.Responses.ResponseStreamEvent & { error?: JsonObject }) => {
    if (event.error) throw new InStreamError(event.error);
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        draft.say(event.delta);
        break;
      case "response.output_item.done":
        readItem(event.item, draft);
        break;
      case "response.completed":
      case "response.incomplete":
        readEnd(event.response, draft);
        return true;
      case "response.failed":
        throw new InStreamError({ ...event.response.error } as JsonObject);
      case "error":
        throw new InStreamError({ code: event.code, message: event.message });
    }
    return false;
  },
};

function bodyOf({ endpoint, prompt, params, outputTokens }: ModelRequest): object {
  const tools = prompt.tools.map((tool) => ({
    type: "function",
    ...tool,
    parameters: offeredSchema(tool.parameters, endpoint.dialect),
    strict: false,
  }));
  const { tool_choice, parallel_tool_calls, ...withoutTools } = params;
  return {
    store: false,
    include: ["reasoning.encrypted_content"],
    ...(tools.length > 0 ? { ...params, tools } : withoutTools),
    model: endpoint.model,
    stream: true,
    max_output_tokens: outputTokens,
    instructions: prompt.system || undefined,
    input: forOwner(prompt.messages, endpoint.owner, endpoint.dialect).flatMap(toItems),
  };
}

function toItems(message: WireMessage): unknown[] {
  if (message.role === "user") return [message];
  if (message.role === "tool") {
    return [{ type: "function_call_output", call_id: message.id, output: message.content }];
  }
  return [
    ...[message.native?.fields?.reasoning ?? []].flat(),
    ...(message.content ? [{ role: "assistant", content: message.content }] : []),
    ...message.calls.map((call) => ({
      type: "function_call",
      call_id: call.id,
      name: call.name,
      arguments: call.arguments,
    })),
  ];
}

function readItem(item: OpenAI.Responses.ResponseOutputItem, draft: Draft): void {
  if (item.type === "function_call") {
    draft.calls.push({ id: item.call_id, name: item.name, arguments: item.arguments });
  } else if (item.type === "reasoning" && item.encrypted_content) {
    const { type, id, summary, encrypted_content } = item;
    const kept = { type, id, summary, encrypted_content } as unknown as Json;
    draft.fields.reasoning = [draft.fields.reasoning ?? [], kept].flat();
  }
}

function readEnd({ usage, incomplete_details }: OpenAI.Responses.Response, draft: Draft): void {
  const reason = incomplete_details?.reason ?? "stop";
  draft.finish = reason === "max_output_tokens" ? "length" : reason;
  if (!usage) return;
  const input = count(usage.input_tokens);
  const cached = Math.min(count(usage.input_tokens_details?.cached_tokens), input);
  const tokens = { input, cached, output: count(usage.output_tokens) };
  draft.usage = { tokens, reported: usage as unknown as Json };
}
