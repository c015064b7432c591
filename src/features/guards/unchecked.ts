// Keeps the list of what the guards have yet to judge, and takes what they refuse out of the transcript.

import type { FileRecord } from "../../conversation/file.ts";
import { filesOf, textsOf } from "../../conversation/message.ts";
import type { Transcript } from "../../harness/context/transcript.ts";
import type { Memory } from "../../harness/run-context.ts";
import type { Event } from "../../run/events.ts";
import { CANCELLED } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import { NOTHING } from "../../run/values.ts";
import type { Input } from "../../task/journal/state.ts";
import type { Timeline } from "../../task/journal/timeline.ts";
import { isScreen } from "../../task/screen.ts";

/** Something that a user has said, and that the guards have yet to judge. */
export interface Unchecked {
  /** The `seq` of its message, or of the answer whose note it is. `seq` is that of its entry in the transcript. */
  id: number;
  seq: number;
  words: Ref;
  files?: FileRecord[];
  /** What the user was last told, without which a short reply may make no sense. */
  after?: Ref;
  /** The turn that would work on it, if any, and whether that only answers it while a call waits. */
  turn?: number;
  isDuringWait?: boolean;
  /** An answer is kept out of the turn's dialogue meanwhile, since its call may be cancelled and end first. */
  dialogue?: Memory["dialogue"][number];
}

declare module "../../harness/run-context.ts" {
  interface Memory {
    /** What the user has said that the guards have yet to pass. While there is any, no other run moves. */
    unchecked: Unchecked[];
  }
}

/** A client's history is checked on both its sides, since a user can write either. */
export const uncheckedIn = ({ entries }: Transcript): Unchecked[] =>
  entries.flatMap((entry) =>
    "content" in entry ? { id: entry.seq, seq: entry.seq, words: entry.content } : [],
  );

export function foldUnchecked(event: Event, timeline: Timeline, taken: Input | undefined): void {
  const { memory } = timeline.state;
  const { seq, turn, type, message, cutsFrom = Infinity } = event;
  if (taken?.isGuarded) {
    memory.unchecked = memory.unchecked.filter((each) => each.seq < cutsFrom);
    const { messageSeq: id, input: words, files } = taken;
    const own = type === "input.joined" ? undefined : turn;
    add({ id, seq, words, files, turn: own, isDuringWait: type === "input.taken" }, timeline);
  }
  if (message?.isGuarded) {
    const [words = NOTHING] = textsOf(message);
    const dialogue = message.path ? memory.dialogue.pop() : undefined;
    add({ id: seq, seq, turn, words, files: filesOf(message), dialogue }, timeline);
  }
  if (type === "ask.answered" && event.isGuarded) {
    add({ id: seq, seq, turn, words: timeline.values.keep(event.note ?? "") }, timeline);
  }
  if (type === "guard.judged") foldJudgement(event, timeline);
}

function add(said: Omit<Unchecked, "after">, { state, tree }: Timeline): void {
  state.memory.unchecked.push({ ...said, after: state.speech.last });
  tree?.touched.add(tree.root);
}

function foldJudgement(
  { id, turn, reply, refuses }: Event<"guard.judged">,
  { state: { memory }, tree }: Timeline,
): void {
  const { unchecked, conversation } = memory;
  const [said] = unchecked.splice(
    unchecked.findLastIndex((each) => each.id === id),
    1,
  );
  if (unchecked.length === 0) tree?.touchAll(tree.root);
  if (!said) return;
  if (reply === undefined) {
    if (!said.dialogue || said.turn !== turn) return;
    memory.dialogue = [...memory.dialogue, said.dialogue].sort((a, b) => a.entry.seq - b.entry.seq);
    return;
  }
  memory.refused.push(id);
  const at = conversation.entries.findLastIndex(
    ({ seq, role }) => seq === said.seq && role !== "note",
  );
  if (at >= 0) conversation.entries.splice(at, 1);
  if (!tree || !refuses) return;
  // A call that waits for staff must outlast a refusal, so only the agent that was to answer is stopped.
  const [, answering] = [...tree.root.children].filter(({ spec }) => !isScreen(spec));
  if (!said.isDuringWait)
    tree.stop(tree.root, { status: "failed", reason: { code: "refused", message: reply } });
  else if (answering) tree.stop(answering, CANCELLED);
}
