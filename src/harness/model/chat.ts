import type OpenAI from "openai";
import { isObject, type JsonObject } from "../../run/json.ts";
import { chunkReader } from "./chat-chunks.ts";
import { type Dialect, forOwner, offeredSchema, type WireMessage } from "./dialect.ts";
import type { ModelApi, ModelRequest } from "./draft.ts";

/** Chat Completions. The client's own accumulator garbles several providers, so chunks are read raw. */
export const chat: ModelApi = {
  send(client, request) {
    const body = bodyOf(request) as OpenAI.ChatCompletionCreateParamsStreaming;
    return client.chat.completions.create(body, { signal: request.signal }).asResponse();
  },
  reader: chunkReader,
  mayOmitFinish: true,
};

function bodyOf({ endpoint, prompt, params, outputTokens }: ModelRequest): object {
  const { dialect } = endpoint;
  const messages = forOwner(prompt.messages, endpoint.owner, dialect);
  const turnStart = messages.findLastIndex((message) => message.role === "user");
  const tools = prompt.tools.map((tool) => ({
    type: "function",
    function: { ...tool, parameters: offeredSchema(tool.parameters, dialect) },
  }));
  const { tool_choice, parallel_tool_calls, ...withoutTools } = params;
  return {
    ...(dialect.streamUsage && { stream_options: { include_usage: true } }),
    ...(tools.length > 0 ? { ...params, tools } : withoutTools),
    model: endpoint.model,
    stream: true,
    [dialect.maxTokensField]: outputTokens,
    messages: [
      ...(prompt.system ? [{ role: "system", content: prompt.system }] : []),
      ...messages.map((message, index) => toWire(message, dialect, index > turnStart)),
    ],
  };
}

/** What Gemini accepts in place of the signature of a call that it did not make. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

function toWire(message: WireMessage, dialect: Dialect, inThisTurn: boolean): object {
  if (message.role === "user") return message;
  if (message.role === "tool") {
    return { role: "tool", tool_call_id: message.id, content: message.content };
  }
  const unsigned = dialect.thoughtSignatures && !message.native ? UNSIGNED : undefined;
  const calls = message.calls.map((call, index) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: call.arguments },
    extra_content: call.signature ?? (index === 0 ? unsigned : undefined),
  }));
  return {
    role: "assistant",
    content: message.content || (calls.length > 0 && dialect.emptyContent === "null" ? null : ""),
    tool_calls: calls.length > 0 ? calls : undefined,
    ...reasoningFor(message.native?.fields ?? {}, dialect, inThisTurn),
  };
}

function reasoningFor(fields: JsonObject, { reasoning }: Dialect, inThisTurn: boolean): JsonObject {
  if (reasoning === "never" || (reasoning === "turn" && !inThisTurn)) return {};
  const sent = reasoning === "always" ? { reasoning_content: "", ...fields } : { ...fields };
  const details = fields.reasoning_details;
  return Array.isArray(details) ? { ...sent, reasoning_details: details.filter(isSendable) } : sent;
}

/** Claude and Gemini refuse reasoning text that has lost its signature. */
const isSendable = (detail: unknown): boolean =>
  isObject(detail) &&
  (detail.type !== "reasoning.text" ||
    Boolean(detail.signature) ||
    !/anthropic|gemini/.test(String(detail.format)));
