// Keeps the list of what the guards have yet to judge, and takes what they refuse out of the transcript.

import { filesOf, textsOf, type Unchecked } from "../../conversation/message.ts";
import type { Transcript } from "../../harness/context/transcript.ts";
import { CANCELLED, type Event } from "../../run/events.ts";
import { NOTHING } from "../../run/values.ts";
import type { Input } from "./state.ts";
import type { Timeline } from "./timeline.ts";

/** A client's history is checked on both its sides, since a user can write either. */
export const uncheckedIn = ({ entries }: Transcript): Unchecked[] =>
  entries.flatMap((entry) =>
    "content" in entry ? { id: entry.seq, seq: entry.seq, words: entry.content } : [],
  );

function add(said: Omit<Unchecked, "after">, { state, tree }: Timeline): void {
  state.memory.unchecked.push({ ...said, after: state.speech.last });
  tree?.touched.add(tree.root);
}

export function addUncheckedInput(
  { input, files, messageSeq }: Input,
  event: Event,
  timeline: Timeline,
): void {
  const { memory } = timeline.state;
  const { seq, type, cutsFrom = Infinity } = event;
  memory.unchecked = memory.unchecked.filter((each) => each.seq < cutsFrom);
  const turn = type === "input.joined" ? undefined : event.turn;
  add(
    {
      id: messageSeq,
      seq,
      words: input,
      files,
      turn,
      isDuringWait: type === "input.taken",
    },
    timeline,
  );
}

export function foldUnchecked(event: Event, timeline: Timeline): void {
  const { seq, turn, message } = event;
  if (message?.isGuarded)
    add(
      { id: seq, seq, turn, words: textsOf(message)[0] ?? NOTHING, files: filesOf(message) },
      timeline,
    );
  if (event.type === "ask.answered" && event.isGuarded)
    add({ id: seq, seq, turn, words: timeline.values.keep(event.note ?? "") }, timeline);
  if (event.type === "guard.judged") foldJudgement(event, timeline);
}

function foldJudgement(
  { id, reply, refuses }: Event<"guard.judged">,
  { state: { memory }, tree }: Timeline,
): void {
  const { unchecked, conversation } = memory;
  const [said] = unchecked.splice(
    unchecked.findLastIndex((each) => each.id === id),
    1,
  );
  if (unchecked.length === 0) tree?.touchAll(tree.root);
  if (!said || reply === undefined) return;
  memory.refused.push(id);
  const at = conversation.entries.findLastIndex(
    ({ seq, role }) => seq === said.seq && role !== "note",
  );
  if (at >= 0) conversation.entries.splice(at, 1);
  memory.dialogue = memory.dialogue.filter(({ entry }) => entry.seq !== said.seq);
  if (!tree || !refuses) return;
  // A call that waits for staff must outlast a refusal, so only the agent that was to answer is stopped.
  const [, answering] = [...tree.root.children].filter(({ spec }) => spec.kind !== "guard");
  if (!said.isDuringWait)
    tree.stop(tree.root, { status: "failed", reason: { code: "refused", message: reply } });
  else if (answering) tree.stop(answering, CANCELLED);
}
