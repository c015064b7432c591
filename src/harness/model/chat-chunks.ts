import { type Json, type JsonObject, parseJson } from "../../run/json.ts";
import { textOf } from "../../run/text.ts";
import type { Draft } from "./draft.ts";
import { InStreamError } from "./faults.ts";
import { count, type Tokens } from "./price.ts";
import type { PromptCall } from "./prompt.ts";

/** Some provider leaves out, or sends as null, each of these. */
type Loose<T> = { [K in keyof T]?: T[K] | null };

type ContentPart = Loose<{ type: string; text: string; thinking: ContentPart[] | string }>;

type CallDelta = Loose<{
  index: number;
  id: string;
  function: Loose<{ name: string; arguments: Json }>;
  extra_content: Json;
}>;

type Delta = Loose<{
  content: string | ContentPart[];
  refusal: string;
  tool_calls: CallDelta[];
  reasoning_content: string;
  reasoning: string;
  reasoning_details: JsonObject[];
  extra_content: Json;
}>;

type Usage = Loose<{
  prompt_tokens: number;
  completion_tokens: number;
  total_tokens: number;
  cached_tokens: number;
  prompt_cache_hit_tokens: number;
  prompt_tokens_details: Loose<{ cached_tokens: number }>;
}>;

type Choice = Loose<{
  delta: Delta;
  /** In place of `delta`, from a server that does not stream. */
  message: Delta;
  finish_reason: string;
  native_finish_reason: string;
  error: JsonObject;
}>;

type Chunk = Loose<{ choices: Choice[]; usage: Usage; error: JsonObject }>;

/** Returns a function that adds each chunk of one stream to the draft. */
export function chunkReader(draft: Draft): (chunk: Chunk | Chunk[]) => boolean {
  const callAt = new Map<number | undefined, PromptCall>();
  return (wrapped) => {
    const chunk = [wrapped].flat()[0];
    const choice = chunk?.choices?.[0];
    const reported = chunk?.error ?? choice?.error;
    if (reported) throw new InStreamError(reported);
    if (count(chunk?.usage?.prompt_tokens) > 0 && chunk?.usage) {
      draft.usage = { tokens: tokensOf(chunk.usage), reported: chunk.usage as Json };
    }
    if (choice?.finish_reason) draft.finish = textOf(choice.finish_reason);
    if (choice?.native_finish_reason === "network_error") draft.finish = "error";

    const delta = choice?.delta ?? choice?.message ?? {};
    readContent(delta.content || delta.refusal, draft);
    readReasoning(delta, draft.fields);
    for (const piece of delta.tool_calls ?? []) readCall(piece, callAt, draft.calls);
    // Usage may still follow a finish.
    return false;
  };
}

function readContent(content: Delta["content"], draft: Draft): void {
  for (const part of typeof content === "string" ? [{ text: content }] : (content ?? [])) {
    const { text, thinking }: ContentPart = part;
    if (text) draft.say(textOf(text));
    if (typeof thinking === "string") draft.thought += thinking;
    else draft.thought += (thinking ?? []).map((each) => each.text ?? "").join("");
  }
}

function readReasoning(delta: Delta, fields: JsonObject): void {
  for (const name of ["reasoning_content", "reasoning"] as const) {
    if (typeof delta[name] === "string") fields[name] = `${fields[name] ?? ""}${delta[name]}`;
  }
  if (delta.extra_content) fields.extra_content = delta.extra_content;
  if (!delta.reasoning_details) return;
  fields.reasoning_details ??= [];
  const details = fields.reasoning_details as JsonObject[];
  for (const piece of delta.reasoning_details) {
    const last = details.at(-1);
    if (last && piece.type === "reasoning.text" && last.type === piece.type) {
      if (last.index === piece.index) {
        last.text = `${last.text ?? ""}${piece.text ?? ""}`;
        if (piece.signature) last.signature = piece.signature;
        continue;
      }
    }
    details.push({ ...piece });
  }
}

/** An index only says which call a piece continues: it may be missing, shared, or start at 1. */
function readCall(
  piece: CallDelta,
  callAt: Map<number | undefined, PromptCall>,
  calls: PromptCall[],
): void {
  const index = piece.index ?? undefined;
  const id = textOf(piece.id ?? "");
  const name = textOf(piece.function?.name ?? "");
  const text = textOf(piece.function?.arguments ?? "");
  let call = index === undefined ? calls.at(-1) : callAt.get(index);
  if (!call || opensAnother(call, id, name, text)) {
    if (!id && !name && !text) return;
    call = { id: "", name: "", arguments: "" };
    calls.push(call);
    callAt.set(index, call);
  }
  call.id ||= id;
  call.name ||= name;
  call.arguments += text;
  if (piece.extra_content) call.signature = piece.extra_content;
}

function opensAnother(call: PromptCall, id: string, name: string, text: string): boolean {
  if (id && call.id && id !== call.id) return true;
  const mayBeRepeatedHeader = Boolean(id) && name === call.name && !text;
  const looksWhole = call.arguments.trimEnd().endsWith("}");
  return (
    Boolean(name && call.name) && !mayBeRepeatedHeader && looksWhole && parseJson(call.arguments).ok
  );
}

function tokensOf(usage: Usage): Tokens {
  const input = count(usage.prompt_tokens);
  const cached =
    usage.prompt_tokens_details?.cached_tokens ??
    usage.prompt_cache_hit_tokens ??
    usage.cached_tokens;
  // Some providers count reasoning only in the total.
  const output = Math.max(count(usage.completion_tokens), count(usage.total_tokens) - input);
  return { input, cached: Math.min(count(cached), input), output };
}
