import type { Values } from "../../run/values.ts";
import { memoByObject } from "../../util/memo.ts";
import { clip, jsonBytes, paragraphs, textOf } from "../../util/text.ts";
import { type Message, type Prompt, type ToolOffer, WRAPPING_BYTES } from "../model/prompt.ts";
import { listWithin } from "./identifiers.ts";
import { NO_REPLY, type Rendered, renderEntry, sizeOf } from "./render.ts";
import { type Entry, shownEntries, type Transcript } from "./transcript.ts";

/** All that goes into one prompt, and the bound on it. */
export interface Window {
  boundBytes: number;
  instructions: string;
  pins: string[];
  tools: ToolOffer[];
  /**
   * The `read_result` tool, which is offered too once the prompt shows some value as an excerpt.
   */
  reader: ToolOffer | undefined;
  transcript: Transcript;
  /** What the model is about to be told, at the end of the last entry. */
  notice?: string;
  /** The tools are shown, but may not be called. */
  isAnswerDue: boolean;
  /** The share of the room that a compaction leaves free for a notice that is yet to be written. */
  spare: number;
  values: Values;
}

/** Pins may take this share of the prompt's bound. */
export const PINS_SHARE = 0.25;
/** A notice may take this share of the room, which is the bound less the instructions and tools. */
const NOTICE_SHARE = 0.2;
/**
 * An entry's lowered bound may have been set when fewer tools were offered, and would now leave it no
 * room at all. It always gets the smaller of these.
 */
const LEAST_ROOM = { share: 0.2, bytes: 400 };
const SLACK_BYTES = 96;

const LEFT_OUT: Message = { role: "user", content: "(Earlier messages were left out.)" };
const GO_ON: Message = { role: "user", content: "(Go on.)" };
const FILLER_BYTES = sizeOf([LEFT_OUT]);

export const roomOf = memoByObject(
  ({ boundBytes, instructions, tools, reader }: Window): number => {
    const offers = [...tools, reader ?? {}];
    const fixed = jsonBytes([instructions, offers]) + offers.length * WRAPPING_BYTES;
    return boundBytes - fixed - SLACK_BYTES;
  },
);

export function promptOf(window: Window): Prompt {
  const room = roomOf(window);
  const { transcript, reader } = window;
  const rendered = renderAll(window, shownEntries(transcript), room);
  const isPartial = rendered.some((each) => each.partial);
  return {
    system: paragraphs(
      window.instructions,
      pinsText(window, transcript.pins, shownEntries(transcript)),
      digestText(window),
    ),
    messages: rendered.flatMap((each) => each.messages),
    tools: isPartial && reader ? [...window.tools, reader] : window.tools,
    toolChoice: window.isAnswerDue ? "none" : undefined,
  };
}

export function render(entry: Entry, window: Window, room: number, notice?: string): Rendered {
  const { boundBytes, values } = window;
  const lowered = room - Math.max(0, boundBytes - (entry.boundBytes ?? boundBytes));
  const ownRoom = Math.max(lowered, Math.min(room * LEAST_ROOM.share, LEAST_ROOM.bytes));
  const text = notice ?? (entry.notice ? textOf(values.read(entry.notice)) : "");
  return renderEntry(entry, ownRoom, text && clip(text, ownRoom * NOTICE_SHARE), values);
}

/** The room that is left for the digest beside these entries and this many pins. */
export function roomBeside(window: Window, entries: Entry[], pins: number): number {
  const room = roomOf(window);
  const bytes = renderAll(window, entries, room).reduce((sum, each) => sum + each.bytes, 0);
  return room - bytes - jsonBytes(pinsText(window, pins, entries));
}

/** Renders the entries, and puts between them the filler messages that strict providers need. */
function renderAll(window: Window, entries: Entry[], room: number): Rendered[] {
  const rendered: Rendered[] = [];
  let previous: Message | undefined;
  for (const entry of entries) {
    const next = render(entry, window, room, entry === entries.at(-1) ? window.notice : undefined);
    const filler = fillerBetween(previous, entry);
    if (filler) rendered.push(asFiller(filler));
    rendered.push(next);
    previous = next.messages.at(-1);
  }
  // Staff may have had the last word, and a model must be given something to reply to.
  if (previous?.role === "assistant") rendered.push(asFiller(GO_ON));
  return rendered;
}

const asFiller = (message: Message): Rendered => ({
  messages: [message],
  bytes: FILLER_BYTES,
  partial: false,
});

/** Some providers demand that the user speaks first, and that the two sides take turns. */
function fillerBetween(previous: Message | undefined, { role }: Entry): Message | undefined {
  const isUserRole = role === "user" || role === "note";
  if (!previous) return isUserRole ? undefined : LEFT_OUT;
  if (previous.role === "assistant") return isUserRole ? undefined : GO_ON;
  return isUserRole ? NO_REPLY : undefined;
}

/** Lists the first `count` pins or, if they do not all fit, the newest of those. */
function pinsText({ pins, boundBytes }: Window, count: number, [first]: Entry[]): string {
  // The pins keep to the bound that the first entry was sent under, so that the prompt's beginning
  // does not change and the provider's cache still hits.
  let left = Math.min(boundBytes, first?.boundBytes ?? Infinity) * PINS_SHARE;
  let lines = "";
  for (const pin of pins.slice(0, count).reverse()) {
    const line = lines ? `\n- ${pin}` : clip(`\n- ${pin}`, left);
    left -= jsonBytes(line) - '""'.length;
    if (left < 0) break;
    lines = line + lines;
  }
  return lines && `Pinned facts:${lines}`;
}

const digests = new WeakMap<object, { bytes: number; summary: unknown; text: string }>();

/**
 * Renders the digest of dropped entries. Identifiers get their room first, because a model can do
 * without a summary but cannot guess an id.
 */
export function digestText({ transcript, values }: Pick<Window, "transcript" | "values">): string {
  const { digestBytes, summaries, identifiers } = transcript;
  const summary = summaries.at(-1);
  const key = identifiers.at(-1) ?? transcript;
  const cached = digests.get(key);
  if (cached?.bytes === digestBytes && cached.summary === summary) return cached.text;

  const newestFirst = function* (): Generator<string> {
    for (const { words } of identifiers.toReversed()) yield* textOf(values.read(words)).split(" ");
  };
  const story = summaries.map(({ text }) => textOf(values.read(text)));
  const storyBytes = Math.min(jsonBytes(story), digestBytes * 0.25);
  const words = listWithin(newestFirst(), digestBytes - storyBytes - SLACK_BYTES);
  const each = (digestBytes - words.length - SLACK_BYTES) / story.length - 2;
  const told = story.map((text) => clip(text, each)).join("\n");
  const text = paragraphs(
    told.trim() && `Summary of earlier messages:\n${told}`,
    words && `Identifiers from earlier messages, newest first: ${words}`,
  );
  digests.set(key, { bytes: digestBytes, summary, text });
  return text;
}
