import type { Outcome } from "../../run/events.ts";
import { NOTHING, type Ref, type Values } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import type { Reply } from "../model/prompt.ts";

/** A reply with the results of its calls: one entry, so that nothing can part them. */
export interface Step {
  role: "assistant";
  turn: number;
  reply: Ref<Reply>;
  /** By the call's position. A call that never ran has none. */
  results: (CallResult | null)[];
}

/** `args` is there if staff changed them, and `text` if the tool said more than its result does. */
export type CallResult = Outcome & { args?: Ref; text?: Ref };

/** What fixes the form of an entry once a model has seen it, so that later prompts repeat it. */
interface AsSent {
  /** What Troika told the model at the end of this entry, such as a warning. */
  notice?: Ref;
  /** The lower bound that it was sent under, after a provider found a prompt too long. */
  boundBytes?: number;
}

export type Entry = AsSent &
  (
    | Step
    /** An input, or what Troika itself tells the model. */
    | { role: "user"; turn: number; content: Ref }
    /** An answer that no call to this model gave, such as a person's or a graph's. */
    | { role: "answer"; turn: number; content: Ref }
  );

/** What an agent knows: the latest entries whole, and a digest of those before. Plain JSON. */
export interface Transcript {
  entries: Entry[];
  /** The input that was being worked on when its entry was dropped. It stays until the next compaction. */
  opening?: Entry;
  /** Of entries that were dropped, oldest first. Each covers up to its `turn`. */
  summaries: { turn: number; text: Ref }[];
  /** From entries that were dropped, one batch for each compaction, oldest first. */
  identifiers: { turn: number; words: Ref }[];
  /** The dropped entries themselves, where they may be recalled. */
  archives: { turn: number; entries: Ref<Entry[]> }[];
  /** The room for summaries and identifiers. It changes only at a compaction, as do `facts`. */
  digestBytes: number;
  /** How many of the task's pinned facts the system message shows. */
  facts: number;
  /** The tools that have been called with success. A group among them is open. */
  called: string[];
}

export interface Compaction {
  /** How many entries go, from the oldest. */
  drop: number;
  digestBytes: number;
  identifiers: Ref;
  summary?: Ref;
  /** Replaces the two oldest summaries. */
  merged?: Ref;
  archive?: Ref<Entry[]>;
}

declare module "../../run/events.ts" {
  interface Facts {
    "context.compacted": Compaction;
  }
}

/** When there are this many summaries, the two oldest become one, a layer deeper. */
export const SUMMARY_LAYERS = 3;
/** Far more batches than any prompt has room for. */
const IDENTIFIER_BATCHES = 200;

export const emptyTranscript = (facts = 0): Transcript => ({
  entries: [],
  summaries: [],
  identifiers: [],
  archives: [],
  digestBytes: 0,
  facts,
  called: [],
});

export const replyOf = (step: Step, { read }: Pick<Values, "read">): Reply => read(step.reply);

/** The entries that a prompt shows. */
export const shownEntries = ({
  opening,
  entries,
}: Pick<Transcript, "opening" | "entries">): Entry[] => (opening ? [opening, ...entries] : entries);

/** `goal` is the input that is being worked on, which stays in view even if it is dropped. */
export function compact(
  transcript: Transcript,
  compaction: Compaction,
  facts: number,
  goal?: Entry,
): void {
  const { summaries, identifiers } = transcript;
  const turn = transcript.entries.splice(0, compaction.drop).at(-1)?.turn ?? 0;
  transcript.opening = goal && transcript.entries.includes(goal) ? undefined : goal;
  transcript.digestBytes = compaction.digestBytes;
  transcript.facts = facts;
  if (compaction.identifiers !== NOTHING) identifiers.push({ turn, words: compaction.identifiers });
  if (identifiers.length > IDENTIFIER_BATCHES) identifiers.shift();
  if (compaction.archive) transcript.archives.push({ turn, entries: compaction.archive });
  if (compaction.merged) {
    summaries.splice(0, 2, { turn: summaries[1]?.turn ?? turn, text: compaction.merged });
  }
  if (compaction.summary) summaries.push({ turn, text: compaction.summary });
  if (summaries.length > SUMMARY_LAYERS) summaries.shift();
}

/** Forgets a turn and all that came after it, with whatever was made from them. */
export function rewind(transcript: Transcript, turn: number): void {
  const before = <T extends { turn: number }>(items: T[]): T[] =>
    items.filter((item) => item.turn < turn);
  transcript.entries = before(transcript.entries);
  transcript.opening = before(shownEntries({ ...transcript, entries: [] }))[0];
  transcript.summaries = before(transcript.summaries);
  transcript.identifiers = before(transcript.identifiers);
  transcript.archives = before(transcript.archives);
}

/** A call's result as the model gets it. */
export function resultValue(
  result: CallResult | null | undefined,
  { read }: Pick<Values, "read">,
): Json {
  if (!result) return { error: { code: "cancelled", message: "The call was not made." } };
  const data = result.status === "done" ? read(result.output) : { error: { ...result.reason } };
  const value = result.text ? { text: read(result.text), data } : data;
  if (!result.args) return value;
  return { note: "Staff changed the arguments.", arguments: read(result.args), result: value };
}

/** An entry as labelled values, for summaries, searches and identifiers. */
export function partsOf(entry: Entry, values: Pick<Values, "read">): [label: string, Json][] {
  if (entry.role !== "assistant") {
    return [[entry.role === "user" ? "User" : "Assistant", values.read(entry.content)]];
  }
  const { text, calls } = replyOf(entry, values);
  return [
    ...(text ? [["Assistant", text] as [string, Json]] : []),
    ...calls.flatMap((call, position): [string, Json][] => [
      [`Call to ${call.name}`, call.args],
      [`Result of ${call.name}`, resultValue(entry.results[position], values)],
    ]),
  ];
}
