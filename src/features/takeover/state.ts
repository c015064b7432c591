import type { SharedWithUsers } from "../../api/event.ts";
import { isStaffReply } from "../../conversation/message.ts";
import type { Transcript } from "../../harness/context/transcript.ts";
import type { Event } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import type { Input } from "../../task/journal/state.ts";
import { hold } from "../../task/journal/state.ts";
import type { Timeline } from "../../task/journal/timeline.ts";
import { answeringRunOf } from "../../task/while-waiting.ts";
import { required } from "../../util/assert.ts";
import { plainCopy } from "../../util/json.ts";

/** When a takeover ends by itself. */
export interface Lapse {
  releaseAfterSeconds: number;
  /** It does not lapse before staff have replied. */
  needsReply?: true;
}

export interface Takeover extends Lapse {
  by: string;
  name?: string;
  since: number;
  /** When staff last did anything in the task. It is released after `releaseAfterSeconds` more. */
  activeAt: number;
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    takeover?: Takeover;
    /** The user has spoken since staff last replied, and since any block or cancel. */
    awaitsReply?: boolean;
  }
}

declare module "../../run/events.ts" {
  interface EventMap {
    "task.takenOver": Pick<Takeover, "by" | "name"> & Lapse;
    /** `by` is absent if staff were silent for too long. `note` is for the model alone. */
    "task.released": { by?: string; note?: Ref<string> };
  }
}

declare module "../../api/event.ts" {
  interface ShownEventMap {
    "task.takenOver": SharedWithUsers<"task.takenOver", "name">;
  }
}

const NOTE_LEAD = "[Note to the assistant from staff. The user has not seen it.]";

export function foldTakeover(event: Event, task: Timeline, taken: Input | undefined): void {
  const { state, tree } = task;
  const { shared } = state;
  const { at, seq, message } = event;
  if (message?.role === "user" || (message && isStaffReply(message)))
    shared.awaitsReply = message.role === "user";
  const isByStaff = message?.author === "staff" || ("author" in event && event.author === "staff");
  if (isByStaff && shared.takeover) shared.takeover.activeAt = at;
  if (message && isStaffReply(message) && shared.takeover) shared.takeover.needsReply = undefined;

  switch (event.type) {
    case "task.takenOver": {
      const { by, name, releaseAfterSeconds, needsReply } = event;
      shared.takeover = { by, name, since: at, activeAt: at, releaseAfterSeconds, needsReply };
      // The engine knows no takeover, and reads only `isHeld`. Moving `toldSeq` keeps a later "yes" from approving what was asked before staff came.
      Object.assign(state, { isHeld: true, toldSeq: seq });
      tree?.touchAll(tree.root);
      break;
    }
    case "run.stopping":
      if (shared.takeover && event.status === "cancelled") holdWhatWasCutShort(event, task);
      break;
    case "input.withdrawn":
      // A block lets the open turn finish, but its message must not start another.
      shared.awaitsReply = false;
      break;
    case "task.released":
      shared.takeover = undefined;
      // `release` queues the held inputs again, right after this event. No edit may reach back past `staffSeq`.
      Object.assign(state, {
        isHeld: false,
        held: [],
        heldSince: undefined,
        staffSeq: seq,
        toldSeq: seq,
      });
      tree?.touchAll(tree.root);
      if (event.note) addNote(event.note, seq, task);
      break;
    case "turn.started":
      if (taken?.joinedAt) endWithUsersWords(shared.conversation, seq);
      break;
    case "run.started": {
      // The turn's screen may have taken the last words out, which would leave the note last after all.
      const startsAnswer = event.run.kind === "agent" && event.path === state.agent;
      const endsWithNote = shared.conversation.entries.at(-1)?.role === "note";
      if (startsAnswer && endsWithNote && state.current?.joinedAt)
        endWithUsersWords(shared.conversation, seq);
      break;
    }
    case "task.forked":
      shared.takeover = undefined;
      break;
  }
}

/** The message that a stopped turn, or a stopped answer during a wait, was working on has had no answer. */
function holdWhatWasCutShort({ path }: Event, { state, tree }: Timeline): void {
  const turn = required(state.current, "a turn to cut short");
  // `taken` is the message that is being answered during a wait, and `own` the one that began the turn.
  const input = path === answeringRunOf(tree)?.path ? turn.taken : turn.own;
  // A follow-up's cue is nobody's message.
  if (input && input.author !== "agent" && state.shared.awaitsReply)
    hold(state, input, turn.startedAt);
}

function addNote(note: Ref<string>, seq: number, { state, values }: Timeline): void {
  const content = values.keep(`${NOTE_LEAD}\n${values.read(note)}`);
  state.shared.conversation.entries.push({ role: "note", seq, content });
}

/**
 * A model answers whatever comes last in its prompt. So staff's note moves before the messages that wait
 * for an answer or, if the agent had begun to work on them, the last of them is said again:
 *
 *     question, note                 becomes   note, question
 *     question, look-up, note        becomes   question, look-up, note, question
 */
function endWithUsersWords({ entries }: Transcript, seq: number): void {
  const from = 1 + entries.findLastIndex(({ role }) => role === "assistant" || role === "answer");
  const tail = entries.splice(from);
  const words = tail.filter(({ role }) => role === "user");
  const notes = tail.filter(({ role }) => role !== "user");
  const last = entries.findLast(({ role }) => role === "user");
  // Entries must stay in the order of their `seq`, by which an edit and a compaction find their place.
  entries.push(
    ...notes.map((note) => ({ ...note, seq: Math.min(note.seq, words[0]?.seq ?? seq) })),
    ...words,
  );
  if (words.length === 0 && last) entries.push(plainCopy({ ...last, seq, notice: undefined }));
}
