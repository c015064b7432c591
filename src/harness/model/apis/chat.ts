import { isObject, type Json, type JsonObject, parseJson } from "../../../util/json.ts";
import { textOf } from "../../../util/text.ts";
import type { Ending, ModelApi, ModelEvent, ModelRequest } from "../api.ts";
import { type Dialect, offeredSchema, type WireMessage, type WireReply } from "../dialect.ts";
import { ProviderError } from "../faults.ts";
import { dataUrlOf, type WireFile } from "../files.ts";
import { count, tokensOf } from "../price.ts";
import { DONE, type Loose, readEvents } from "../stream.ts";
import { postToOpenAi } from "./post.ts";

/** OpenAI's Chat Completions, which most providers imitate, each in its own way. */
export const chat: ModelApi = {
  async *stream(request, connection) {
    const body = bodyOf(request);
    const response = await postToOpenAi("/chat/completions", body, request.endpoint, connection);
    const calls = new CallReader();
    const fields: ReasoningFields = {};
    let reason: string | undefined;

    for await (const event of readEvents<Chunk | Chunk[]>(response, connection)) {
      if (event === DONE) {
        reason ??= "stop";
        break;
      }
      // Gemini wraps its errors in a list.
      const chunk = Array.isArray(event) ? event[0] : event;
      const choice = chunk?.choices?.[0];
      const reported = chunk?.error ?? choice?.error;
      if (reported) throw new ProviderError(reported);
      if (chunk?.usage && count(chunk.usage.prompt_tokens) > 0) yield usageIn(chunk.usage);
      if (choice?.finish_reason) reason = textOf(choice.finish_reason);
      if (choice?.native_finish_reason === "network_error") reason = "error";

      const delta = choice?.delta ?? choice?.message ?? {};
      for (const piece of readDelta(delta, fields, calls)) yield piece;
    }
    if (Object.keys(fields).length > 0) {
      yield { type: "native", fields, isBound: fields.reasoning_details?.some(isFromClaude) };
    }
    if (reason) yield { type: "end", ending: endingOf(reason), reason };
  },
};

function bodyOf(request: ModelRequest): object {
  const { endpoint, system, messages, params } = request;
  const { dialect } = endpoint;
  const turnStart = messages.findLastIndex((message) => message.role === "user");
  const tools = request.tools.map((tool) => ({
    type: "function",
    function: { ...tool, parameters: offeredSchema(tool.parameters, dialect) },
  }));
  const { tool_choice, parallel_tool_calls, ...withoutTools } = params;
  const withTools = { ...params, tools, tool_choice: request.toolChoice ?? tool_choice };
  return {
    ...(dialect.streamUsage && { stream_options: { include_usage: true } }),
    ...(tools.length > 0 ? withTools : withoutTools),
    model: endpoint.model,
    stream: true,
    [dialect.maxTokensField]: request.outputTokens,
    messages: [
      ...(system ? [{ role: "system", content: system }] : []),
      ...messages.map((message, index) => toWire(message, dialect, index > turnStart)),
    ],
  };
}

/** What Gemini accepts in place of the signature of a call that it did not make. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

function toWire(message: WireMessage, dialect: Dialect, inThisTurn: boolean): object {
  if (message.role === "user") {
    const { role, content: text, files } = message;
    const parts = files?.map((file) => filePart(file, dialect));
    return { role, content: parts ? [...parts, { type: "text", text }] : text };
  }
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
    ...reasoningFor(message, dialect, inThisTurn),
  };
}

function filePart(file: WireFile, { pdfPart, imageDetail }: Dialect): object {
  const url = dataUrlOf(file);
  if (file.type === "application/pdf" && pdfPart === "file") {
    return { type: "file", file: { filename: file.name, file_data: url } };
  }
  return { type: "image_url", image_url: { url, detail: imageDetail ? "high" : undefined } };
}

function reasoningFor({ native }: WireReply, { reasoning }: Dialect, inThisTurn: boolean): object {
  if (reasoning === "never" || (reasoning === "turn" && !inThisTurn)) return {};
  const fields: ReasoningFields = native?.fields ?? {};
  // Claude and Gemini refuse reasoning that has lost its signature. Claude also refuses reasoning
  // that is no longer tied to the prompt that it was signed with.
  const isSendable = (detail: JsonObject): boolean => {
    const isUnsigned = detail.type === "reasoning.text" && !detail.signature;
    if (isFromClaude(detail)) return !isUnsigned && native?.prefix !== undefined;
    return !isUnsigned || !String(detail.format).includes("gemini");
  };
  return {
    ...(reasoning === "always" && { reasoning_content: "" }),
    ...fields,
    reasoning_details: fields.reasoning_details?.filter(isSendable),
  };
}

const isFromClaude = ({ format }: JsonObject): boolean => String(format).includes("anthropic");

type Chunk = Loose<{ choices: Choice[]; usage: Usage; error: JsonObject }>;

type Choice = Loose<{
  delta: Delta;
  /** A server that does not stream sends this in place of `delta`. */
  message: Delta;
  finish_reason: string;
  native_finish_reason: string;
  error: JsonObject;
}>;

type ReasoningFields = {
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: JsonObject[];
  extra_content?: Json;
};

type Delta = Loose<
  ReasoningFields & { content: string | ContentPart[]; refusal: string; tool_calls: CallDelta[] }
>;

type ContentPart = Loose<{ type: string; text: string; thinking: ContentPart[] | string }>;

type CallDelta = Loose<{
  index: number;
  id: string;
  function: Loose<{ name: string; arguments: Json }>;
  extra_content: Json;
}>;

type Usage = Loose<{
  prompt_tokens: number;
  completion_tokens: number;
  total_tokens: number;
  cached_tokens: number;
  prompt_cache_hit_tokens: number;
  prompt_tokens_details: Loose<{ cached_tokens: number; cache_write_tokens: number }>;
  completion_tokens_details: Loose<{ reasoning_tokens: number }>;
}>;

function* readDelta(
  delta: Delta,
  fields: ReasoningFields,
  calls: CallReader,
): Generator<ModelEvent> {
  const content = delta.content || delta.refusal;
  const parts: ContentPart[] = typeof content === "string" ? [{ text: content }] : (content ?? []);
  for (const { text, thinking } of parts) {
    if (text) yield { type: "text", text: textOf(text) };
    if (!thinking) continue;
    const thought = Array.isArray(thinking) ? thinking.map((each) => each.text).join("") : thinking;
    yield { type: "reasoning", text: thought };
  }
  for (const name of ["reasoning_content", "reasoning"] as const) {
    const text = delta[name];
    if (typeof text !== "string") continue;
    fields[name] = (fields[name] ?? "") + text;
    yield { type: "reasoning", text };
  }
  if (delta.extra_content) fields.extra_content = delta.extra_content;
  if (delta.reasoning_details) {
    fields.reasoning_details ??= [];
    for (const piece of delta.reasoning_details) {
      yield { type: "reasoning", text: addDetail(fields.reasoning_details, piece) };
    }
  }
  for (const piece of delta.tool_calls ?? []) yield* calls.read(piece);
}

/**
 * Adds a piece of `reasoning_details`, and returns the text that was added. Pieces of one passage
 * are joined, and the passage's signature may come last.
 */
function addDetail(details: JsonObject[], piece: JsonObject): string {
  const last = details.at(-1);
  const field = piece.type === "reasoning.summary" ? "summary" : "text";
  const isPassage = piece.type === `reasoning.${field}`;
  if (!last || !isPassage || last.type !== piece.type || last.index !== piece.index) {
    details.push({ ...piece });
    return JSON.stringify(piece);
  }
  const text = textOf(piece[field] ?? "");
  last[field] = `${last[field] ?? ""}${text}`;
  if (piece.signature) last.signature = piece.signature;
  return text;
}

type OpenCall = { position: number; id: string; name: string; arguments: string };

/** Tells which call each piece belongs to. An index may be missing, shared, or start at 1. */
class CallReader {
  readonly #byIndex = new Map<number, OpenCall>();
  #last: OpenCall | undefined;

  *read(piece: CallDelta): Generator<ModelEvent> {
    const index = piece.index ?? undefined;
    const id = textOf(piece.id ?? "");
    const name = textOf(piece.function?.name ?? "");
    const text = textOf(piece.function?.arguments ?? "");
    let call = index === undefined ? this.#last : this.#byIndex.get(index);
    if (!call || opensAnother(call, id, name, text)) {
      if (!id && !name && !text) return;
      call = { position: this.#last ? this.#last.position + 1 : 0, id, name, arguments: "" };
      this.#last = call;
      if (index !== undefined) this.#byIndex.set(index, call);
    }
    call.id ||= id;
    call.name ||= name;
    call.arguments += text;
    const signature = piece.extra_content ?? undefined;
    yield { type: "call", position: call.position, id, name, arguments: text, signature };
  }
}

function opensAnother(call: OpenCall, id: string, name: string, text: string): boolean {
  if (id && call.id && id !== call.id) return true;
  const mayBeRepeatedHeader = Boolean(id) && name === call.name && !text;
  if (!name || !call.name || mayBeRepeatedHeader) return false;
  // Without a new id, a piece begins another call only if it has a name and the arguments so far
  // are complete.
  if (text && !text.trimStart().startsWith("{")) return false;
  const parsed = call.arguments.trimEnd().endsWith("}") ? parseJson(call.arguments) : undefined;
  return Boolean(parsed?.ok && isObject(parsed.value));
}

function usageIn(usage: Usage): ModelEvent {
  const { prompt_tokens: input, prompt_tokens_details: details } = usage;
  // Some providers count reasoning only in the total.
  const output = Math.max(count(usage.completion_tokens), count(usage.total_tokens) - count(input));
  const tokens = tokensOf({
    input,
    cached: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens,
    written: details?.cache_write_tokens,
    output,
    reasoning:
      usage.completion_tokens_details?.reasoning_tokens ?? output - count(usage.completion_tokens),
  });
  return { type: "usage", tokens, reported: usage };
}

/** Classifies a finish reason. Providers invent their own, and some report a failure that way. */
function endingOf(reason: string): Ending {
  if (reason === "length") return "cut";
  if (reason.includes("context_window")) return "overflow";
  if (/filter|sensitive|safety|refusal/i.test(reason)) return "refusal";
  return /error|malformed|insufficient/i.test(reason) ? "error" : "whole";
}
