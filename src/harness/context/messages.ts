import { storedId, type Values } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import { clip, jsonBytes, paragraphs, textOf } from "../../util/text.ts";
import { type Message, type PromptCall, WRAPPING_BYTES } from "../model/prompt.ts";
import { excerpt } from "./excerpt.ts";
import { type Entry, partsOf, replyOf, resultValue, type Step } from "./transcript.ts";

/** The most of the room that one input, and the results of one step, may take. */
const INPUT_SHARE = 0.5;
const RESULTS_SHARE = 0.3;

export interface Rendered {
  messages: Message[];
  /** No wire format makes more of the messages than this. */
  bytes: number;
  /** Something in it is only an excerpt. */
  partial: boolean;
}

/** Each round renders the same entries again, and most have not changed. */
const cache = new WeakMap<Entry, { key: string; rendered: Rendered }>();

/** An entry as messages that end with `notice`, given the room that the whole conversation has. */
export function renderEntry(
  entry: Entry,
  roomBytes: number,
  notice: string,
  values: Values,
): Rendered {
  const results = entry.role === "assistant" && entry.results.filter(Boolean).length;
  const key = `${roomBytes} ${results} ${notice}`;
  const cached = cache.get(entry);
  if (cached?.key === key) return cached.rendered;

  let partial = false;
  const fit = (value: Json, maxBytes: number): string => {
    const text = value === null || value === "" ? "(no content)" : textOf(value);
    if (text.length <= maxBytes && jsonBytes(text) <= maxBytes) return text;
    partial = true;
    return excerpt(value, storedId(values.keep(value)), maxBytes);
  };
  let messages: Message[];
  if (entry.role === "assistant") {
    messages = stepMessages(entry, roomBytes * RESULTS_SHARE, values, fit);
  } else {
    const content = fit(values.read(entry.content), roomBytes * INPUT_SHARE);
    messages = [entry.role === "user" ? { role: "user", content } : said(content)];
  }
  const last = messages.at(-1);
  if (notice && last?.role === "assistant") messages.push({ role: "user", content: notice });
  else if (notice && last) last.content = paragraphs(last.content, notice);
  const rendered = { messages, bytes: sizeOf(messages), partial };
  cache.set(entry, { key, rendered });
  return rendered;
}

export const said = (content: string): Message => ({ role: "assistant", content, calls: [] });

export function sizeOf(messages: Message[]): number {
  const wrappings = messages.flatMap((message) => ("calls" in message ? message.calls : []));
  return jsonBytes(messages) + wrappings.length * 2 * WRAPPING_BYTES;
}

function stepMessages(
  step: Step,
  maxBytes: number,
  values: Values,
  fit: (value: Json, maxBytes: number) => string,
): Message[] {
  const reply = replyOf(step, values);
  const calls = reply.calls.map(
    ({ id, name, args, signature }): PromptCall => ({
      id,
      name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
      arguments: JSON.stringify(args),
      signature,
    }),
  );
  const results = calls.map((_call, position) => resultValue(step.results[position], values));
  const share = fairShare(
    results.map((result) => jsonBytes(textOf(result))),
    maxBytes,
  );
  const content = reply.text || (calls.length > 0 ? "" : "(no content)");
  return [
    { role: "assistant", content, commentary: reply.commentary, calls, native: reply.native },
    ...results.map((result): Message => ({ role: "tool", content: fit(result, share) })),
  ];
}

/** The largest cap under which the sizes fit the total. Small ones leave their share to the rest. */
function fairShare(sizes: number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return total;
}

/** Entries as plain text, for a model that only reads about the conversation. */
export function asPlainText(entries: Entry[], maxBytes: number, values: Values): string {
  const lines = entries
    .flatMap((entry) => partsOf(entry, values))
    .map(([label, value]) => `${label}: ${textOf(value)}`.slice(0, maxBytes));
  const share = fairShare(lines.map(jsonBytes), maxBytes);
  return lines
    .map((line) => clip(line, share - 2))
    .filter(Boolean)
    .join("\n");
}
