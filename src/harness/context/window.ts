import { NOTHING, type Ref, type Values } from "../../run/values.ts";
import { clip, jsonBytes, paragraphs, textOf } from "../../util/text.ts";
import { type Message, type Prompt, type ToolOffer, WRAPPING_BYTES } from "../model/prompt.ts";
import { identifiersIn, listWithin } from "./identifiers.ts";
import { type Rendered, renderEntry, said, sizeOf } from "./messages.ts";
import {
  type Compaction,
  type Entry,
  partsOf,
  shownEntries,
  type Transcript,
} from "./transcript.ts";

/** All that goes into one prompt, and the bound on it. */
export interface Window {
  boundBytes: number;
  instructions: string;
  facts: string[];
  tools: ToolOffer[];
  /** Offered as well once some value is only an excerpt. */
  reader: ToolOffer | undefined;
  transcript: Transcript;
  /** The input that the agent is working on. It stays when its entry is dropped. */
  goal: Entry;
  /** What the model is about to be told, at the end of the last entry. */
  notice?: string;
  /** The tools are shown, but may not be called. */
  isAnswerDue: boolean;
  /** The share of the room that a compaction leaves free for a notice that is yet to be written. */
  spare: number;
  values: Values;
}

/** Of the bound. */
export const FACTS_SHARE = 0.25;
/** Of the room, which is the bound less the instructions and the tools. */
const NOTICE_SHARE = 0.2;
const DIGEST_SHARES = { least: 0.05, most: 0.35, withGoal: 0.55 };
/** What a compaction keeps of the latest entries. Little, so that the next is a long way off. */
const KEPT_SHARE = 0.2;
const IDENTIFIERS_PER_VALUE = 500;
const SLACK_BYTES = 96;

const LEFT_OUT: Message = { role: "user", content: "(Earlier messages were left out.)" };
const FILLER = said("(No reply.)");
const FILLER_BYTES = sizeOf([FILLER]);

export function roomOf({ boundBytes, instructions, tools, reader }: Window): number {
  const offers = [...tools, reader ?? {}];
  const fixed = jsonBytes([instructions, offers]) + offers.length * WRAPPING_BYTES;
  return boundBytes - fixed - SLACK_BYTES;
}

export function promptOf(window: Window): Prompt {
  const room = roomOf(window);
  const { transcript, reader } = window;
  const rendered = renderAll(window, shownEntries(transcript), room);
  const isPartial = rendered.some((each) => each.partial);
  return {
    system: paragraphs(
      window.instructions,
      factsText(window, transcript.facts, shownEntries(transcript)),
      digestText(window),
    ),
    messages: rendered.flatMap((each) => each.messages),
    tools: isPartial && reader ? [...window.tools, reader] : window.tools,
    toolChoice: window.isAnswerDue ? "none" : undefined,
  };
}

function render(entry: Entry, window: Window, room: number, notice?: string): Rendered {
  const { boundBytes, values } = window;
  const ownRoom = room - Math.max(0, boundBytes - (entry.boundBytes ?? boundBytes));
  const text = notice ?? (entry.notice ? textOf(values.read(entry.notice)) : "");
  return renderEntry(entry, ownRoom, text && clip(text, ownRoom * NOTICE_SHARE), values);
}

/** The entries, with what strict providers need between them. */
function renderAll(window: Window, entries: Entry[], room: number): Rendered[] {
  const rendered: Rendered[] = [];
  const add = (message: Message, bytes: number): number =>
    rendered.push({ messages: [message], bytes, partial: false });
  let previous: Message | undefined;
  for (const entry of entries) {
    const next = render(entry, window, room, entry === entries.at(-1) ? window.notice : undefined);
    if (!previous && entry.role !== "user") add(LEFT_OUT, sizeOf([LEFT_OUT]));
    if (entry.role === "user" && previous && previous.role !== "assistant")
      add(FILLER, FILLER_BYTES);
    rendered.push(next);
    previous = next.messages.at(-1);
  }
  return rendered;
}

/** The first `count` facts or, if they do not all fit, the newest of them. */
function factsText({ facts, boundBytes }: Window, count: number, [first]: Entry[]): string {
  // They keep to the bound that the first entry was sent under, so that the prompt's beginning stays.
  let left = Math.min(boundBytes, first?.boundBytes ?? Infinity) * FACTS_SHARE;
  let lines = "";
  for (const fact of facts.slice(0, count).reverse()) {
    const line = lines ? `\n- ${fact}` : clip(`\n- ${fact}`, left);
    left -= jsonBytes(line) - '""'.length;
    if (left < 0) break;
    lines = line + lines;
  }
  return lines && `Pinned facts:${lines}`;
}

const digests = new WeakMap<object, { bytes: number; summary: unknown; text: string }>();

/** Identifiers come first: a summary is the part that can be done without. */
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

export type Plan = Pick<Compaction, "drop" | "digestBytes">;

/** What must go for the prompt to fit: nothing, some entries, or more than there is. */
export function planCompaction(window: Window): Plan | "fits" | "impossible" {
  const { transcript, goal } = window;
  const { entries } = transcript;
  const room = roomOf(window);
  if (room <= 0) return "impossible";
  const leftBeside = (shown: Entry[], facts: number): number =>
    renderAll(window, shown, room).reduce(
      (left, { bytes }) => left - bytes,
      room - jsonBytes(factsText(window, facts, shown)),
    );
  const digestNow = jsonBytes(digestText(window));
  if (leftBeside(shownEntries(transcript), transcript.facts) >= digestNow) return "fits";

  const { least, most, withGoal } = DIGEST_SHARES;
  const goalBytes = render(goal, window, room).bytes;
  const wanted = Math.min(Math.max(room * withGoal - goalBytes, room * least), room * most);
  const leftAfter = (drop: number): number => {
    const kept = entries.slice(drop);
    const shown = kept.includes(goal) ? kept : [goal, ...kept];
    return leftBeside(shown, window.facts.length) - room * window.spare;
  };
  let drop = firstToKeep(window, room);
  while (drop < entries.length - 1 && leftAfter(drop) < wanted) drop++;
  // The latest entry is worth more than a full digest, but not more than all of it.
  if (leftAfter(drop) < room * least) drop = entries.length;
  const digestBytes = Math.floor(Math.min(wanted, leftAfter(drop)));
  const dropsOpening = (transcript.opening ?? goal) !== goal;
  const changes = drop > 0 || dropsOpening || digestBytes < transcript.digestBytes;
  return digestBytes > 0 && changes ? { drop, digestBytes } : "impossible";
}

function firstToKeep(window: Window, room: number): number {
  const { entries } = window.transcript;
  let bytes = 0;
  const lastToDrop = entries.findLastIndex((entry) => {
    bytes += render(entry, window, room).bytes;
    return bytes > room * KEPT_SHARE;
  });
  return Math.max(0, Math.min(lastToDrop + 1, entries.length - 1));
}

/** The record of a compaction, but for its summaries. */
export function compactionOf(window: Window, plan: Plan, archive: boolean): Compaction {
  const { values } = window;
  const dropped = window.transcript.entries.slice(0, plan.drop);
  return {
    ...plan,
    identifiers: identifiersOf(dropped, roomOf(window) * DIGEST_SHARES.most, values),
    archive: archive && dropped.length > 0 ? values.keep(dropped) : undefined,
  };
}

/** The identifiers in some entries, newest first. */
export function identifiersOf(entries: Entry[], maxBytes: number, values: Values): Ref {
  const newestFirst = entries
    .flatMap((entry) => partsOf(entry, values))
    .reverse()
    .flatMap(([, value]) => identifiersIn(value, IDENTIFIERS_PER_VALUE));
  const words = listWithin(newestFirst, maxBytes);
  return words ? values.keep(words) : NOTHING;
}
