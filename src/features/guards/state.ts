// What the guards have yet to judge, and what becomes of it once they have.

import type { FileRecord } from "../../conversation/file.ts";
import type { LogChange } from "../../conversation/log.ts";
import type { SpokenEntry, Transcript } from "../../harness/context/transcript.ts";
import type { SharedState } from "../../harness/run-context.ts";
import type { EventBody } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import type { Input } from "../../task/journal/state.ts";

/** Something that a user has said, and that the guards have yet to judge. */
export interface Unchecked {
  /** The `seq` of its message, or of the answer whose note or result it is. */
  id: number;
  /** The `seq` of its entry in the transcript. */
  seq: number;
  words: Ref;
  files?: FileRecord[];
  context?: Ref;
  /** It is what a tool in the browser gave. That is no message, so no later turn is owed it. */
  isResult?: true;
  /** What the user was last told, without which a short reply may make no sense. */
  after?: Ref;
  /**
   * The turn that waits for it, and as what. A `piece` is one of the messages that staff handed back, to a new turn or
   * during a wait, and an `approval` is a word that only approves.
   * No turn waits for a client's history, or for what is said to staff.
   */
  awaited?: {
    turn: number;
    as: "input" | "piece" | "duringWait" | "pieceDuringWait" | "answer" | "approval";
  };
  /** An answer is kept out of the turn's dialogue meanwhile, since its call may be cancelled and end first. */
  dialogue?: SharedState["dialogue"][number];
  /** It could not be checked when it was said. */
  wasDeferred?: true;
  /** It has failed already, and this is the reply that its user has yet to be given. */
  untoldReply?: string;
}

export interface GuardsState {
  /** No other run of the turn moves until this list is empty. */
  unchecked: Unchecked[];
  /** What could not be checked, because a guard's model was down. It is out of the transcript until the next turn. */
  deferred: { id: number; entry: SpokenEntry }[];
  /** What was refused while staff had the conversation. Its user is told only if they hand it back unanswered. */
  untold?: Unchecked[];
  /** The answers that are recorded once the words with the id `after` have passed. */
  withheld: { after: number; path: string; answer: EventBody<"ask.answered"> }[];
  /** An edit cuts the conversation back only once it has passed. */
  edit?: Edit & { input: Input; opensTurn: boolean };
  /** The user's last message was deferred, and the turn still waits. */
  isDown?: boolean;
}

type Edit = Pick<LogChange, "takesMessage" | "cutsFrom">;

declare module "../../harness/run-context.ts" {
  interface SharedState {
    guards: GuardsState;
  }
}

declare module "../../run/events.ts" {
  interface EventMap {
    /** `reply` is that of the guard which it failed. With `refuses` the user is told it, and otherwise their words are only dropped. */
    "guard.judged": { id: number; reply?: string; refuses?: true };
    "guard.deferred": { id: number; reason: Reason };
    "answer.withheld": { answer: EventBody<"ask.answered"> };
    /** An edit enters the log of messages. It has `cutsFrom` if it has passed. */
    "input.entered": Edit;
  }
  interface Annotations {
    /** What the event would have done to the log, had its input not been an edit that must be checked. */
    edit?: Edit;
  }
}

/** A client's history is checked on both its sides, since a user can write either. */
export const uncheckedIn = ({ entries }: Transcript): Unchecked[] =>
  entries.flatMap((entry) =>
    "content" in entry ? { id: entry.seq, seq: entry.seq, words: entry.content } : [],
  );

/**
 * What these words are to the given turn, such as its input or an answer. It is undefined if that
 * turn does not wait for them.
 */
export const roleIn = (
  turn: number,
  { awaited }: Unchecked,
): NonNullable<Unchecked["awaited"]>["as"] | undefined =>
  awaited?.turn === turn ? awaited.as : undefined;
