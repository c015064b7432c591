import { type FileRecord, labelOfFile } from "../../conversation/file.ts";
import { storedId, type Values } from "../../run/values.ts";
import { isObject, type Json, unlessEmpty } from "../../util/json.ts";
import { clip, jsonBytes, paragraphs, textOf } from "../../util/text.ts";
import { filesIn } from "../model/files.ts";
import {
  CAUTIOUS_BYTES_PER_TOKEN,
  type Message,
  type PromptCall,
  WRAPPING_BYTES,
} from "../model/prompt.ts";
import { excerpt } from "./excerpt.ts";
import {
  CONTEXT_LEAD,
  dialogueOf,
  type Entry,
  filesSentIn,
  partsOf,
  resultValue,
  type SpokenEntry,
  type Step,
} from "./transcript.ts";

/** The most of the room that each part of one entry may take. What is larger becomes an excerpt. */
const SHARES = {
  said: 0.5,
  arguments: 0.3,
  results: 0.3,
  reasoning: 0.5,
  files: 0.3,
  context: 0.1,
};

export interface Rendered {
  messages: Message[];
  /** An upper bound on the size of the messages in any provider's wire format. */
  bytes: number;
  /** Some value in the messages was too large, and is shown only as an excerpt. */
  partial: boolean;
}

/** Gives a value as text of at most so many bytes. */
type Fit = (value: Json, maxBytes: number) => string;

/** Rendered entries are cached, because each round renders the same ones again. */
const cache = new WeakMap<Entry, { roomBytes: number; notice: string; rendered: Rendered }>();

/**
 * Renders an entry as messages that end with `notice`. `roomBytes` is the room that the whole
 * conversation has, of which the entry may take a share.
 */
export function renderEntry(
  entry: Entry,
  roomBytes: number,
  notice: string,
  values: Values,
): Rendered {
  const cached = cache.get(entry);
  if (cached?.roomBytes === roomBytes && cached.notice === notice) return cached.rendered;

  let partial = false;
  const fit: Fit = (value, maxBytes) => {
    const text = value === null || value === "" ? "(no content)" : textOf(value);
    if (text.length <= maxBytes && jsonBytes(text) <= maxBytes) return text;
    partial = true;
    return excerpt(value, storedId(values.keep(value)), maxBytes);
  };
  const messages =
    entry.role === "assistant"
      ? stepMessages(entry, roomBytes, values, fit)
      : [saidMessage(entry, roomBytes, values, fit)];
  const last = messages.at(-1);
  if (notice && last?.role === "assistant") messages.push({ role: "user", content: notice });
  else if (notice && last) last.content = paragraphs(last.content, notice);
  // A long PDF may be larger than the whole bound, so files count against it only up to their share.
  const fileTokens = filesIn({ messages }).reduce((sum, { tokens }) => sum + tokens, 0);
  const fileBytes = Math.min(fileTokens * CAUTIOUS_BYTES_PER_TOKEN, roomBytes * SHARES.files * 0.5);
  const rendered = { messages, bytes: sizeOf(messages) + fileBytes, partial };
  cache.set(entry, { roomBytes, notice, rendered });
  return rendered;
}

export const assistantSaying = (content: string): Message => ({
  role: "assistant",
  content,
  calls: [],
});

export const NO_REPLY = assistantSaying("(No reply.)");

export function sizeOf(messages: Message[]): number {
  const wrappings = messages.flatMap((message) => ("calls" in message ? message.calls : []));
  return jsonBytes(messages) + wrappings.length * 2 * WRAPPING_BYTES;
}

function saidMessage(said: SpokenEntry, roomBytes: number, values: Values, fit: Fit): Message {
  const { role, isByStaff, files = [] } = said;
  const content = values.read(said.content);
  const context = said.context === undefined ? "" : JSON.stringify(values.read(said.context));
  const share =
    SHARES.said - (files.length > 0 ? SHARES.files : 0) - (context ? SHARES.context : 0);
  const words = content === "" && files.length > 0 ? "" : fit(content, roomBytes * share);
  const text = paragraphs(
    words,
    filesInWords(files, roomBytes, values, fit),
    context && `${CONTEXT_LEAD}\n${fit(context, roomBytes * SHARES.context)}`,
  );
  if (role === "answer") return assistantSaying(isByStaff ? `[Written by staff]\n${text}` : text);
  return userSaying(isByStaff ? `[From staff, not from the user]\n${text}` : text, files);
}

function userSaying(content: string, files: FileRecord[]): Message {
  return { role: "user", content, files: unlessEmpty(files.filter(({ text }) => !text)) };
}

/** Names each file, and gives the content of those that are text. */
function filesInWords(files: FileRecord[], roomBytes: number, { read }: Values, fit: Fit): string {
  const share = (roomBytes * SHARES.files) / files.filter(({ text }) => text).length;
  const described = files.map((file) =>
    file.text ? `${labelOfFile(file)}\n${fit(read(file.text), share)}` : labelOfFile(file),
  );
  return paragraphs(...described);
}

/** A call's result can hold no file, so those that the user sent while it ran follow in a message. */
function filesDuring({ results }: Step, roomBytes: number, values: Values, fit: Fit): Message[] {
  const files = filesSentIn(results.flatMap(dialogueOf));
  if (!files) return [];
  const text = `[Sent with the answer above]\n${filesInWords(files, roomBytes, values, fit)}`;
  return [NO_REPLY, userSaying(text, files)];
}

function stepMessages(step: Step, roomBytes: number, values: Values, fit: Fit): Message[] {
  const reply = values.read(step.reply);
  const argumentShare = fairShare(
    reply.calls.map(({ args }) => jsonBytes(JSON.stringify(args))),
    roomBytes * SHARES.arguments,
  );
  const calls = reply.calls.map(
    ({ id, name, args, signature }): PromptCall => ({
      id,
      name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
      arguments: fitArguments(args, argumentShare, fit),
      signature,
    }),
  );
  const results = step.results.map((result) => resultValue(result, values));
  const resultShare = fairShare(
    results.map((result) => jsonBytes(textOf(result))),
    roomBytes * SHARES.results,
  );
  const content = reply.text || calls.length === 0 ? fit(reply.text, roomBytes * SHARES.said) : "";
  const commentary = reply.commentary && clip(reply.commentary, roomBytes * SHARES.arguments);
  // Reasoning cannot be excerpted, since it is signed or encrypted, so it goes whole or not at all.
  const isTooLong = jsonBytes(reply.native?.fields ?? null) > roomBytes * SHARES.reasoning;
  const native = reply.native && isTooLong ? { owner: reply.native.owner } : reply.native;
  return [
    { role: "assistant", content, commentary, calls, native },
    ...results.map((result): Message => ({ role: "tool", content: fit(result, resultShare) })),
    ...filesDuring(step, roomBytes, values, fit),
  ];
}

/** An excerpt shorter than this would say nothing. */
const LEAST_EXCERPT_BYTES = 60;

/** A call's arguments as valid JSON. Where they are too large, the largest become excerpts. */
function fitArguments(args: Json, maxBytes: number, fit: Fit): string {
  const whole = JSON.stringify(args);
  if (jsonBytes(whole) <= maxBytes || !isObject(args)) return whole;
  const fields = Object.entries(args).map(([key, value]) => ({
    key,
    value,
    bytes: jsonBytes(value),
  }));
  // Arguments are JSON within JSON, so their escaped size is known only by trying.
  for (let total = maxBytes * 0.8; total >= LEAST_EXCERPT_BYTES; total /= 2) {
    const share = fairShare(
      fields.map(({ bytes }) => bytes),
      total,
    );
    if (share < LEAST_EXCERPT_BYTES) break;
    const fitted = fields.map(({ key, value, bytes }) => [
      key,
      bytes > share ? fit(value, share) : value,
    ]);
    const text = JSON.stringify(Object.fromEntries(fitted));
    if (jsonBytes(text) <= maxBytes) return text;
  }
  return JSON.stringify({ excerpt: fit(args, maxBytes / 3) });
}

/**
 * Returns the largest cap on each size that keeps their sum within `total`. Sizes below the cap
 * leave their unused share to the others.
 */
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
