// This file decides what becomes of a user's message. It either answers an ask, or becomes an `Input`.
// An input is in `state.queue` until it enters the conversation. It is then a turn's to answer or, while
// staff have the conversation, it is in `state.held` until they reply or hand it back. `state.isHeld` says that
// staff have it, an input's `joinedAt` that it has been held, and its `pieces` are the messages that it is made of.

import { canonical } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { commonPermissions } from "./access.ts";
import type { Asking } from "./commands/answer.ts";
import { askInTurn } from "./commands/answer.ts";
import type { Sending } from "./commands/send.ts";
import type { Journal } from "./journal/journal.ts";
import type { Input } from "./journal/state.ts";
import { inputFrom } from "./turn.ts";
import { answerWhileWaiting, mayAnswerWhileWaiting } from "./while-waiting.ts";

/** The ask that a new message answers. If there is none, the message becomes an input. */
export function askAnsweredBy({ replaces }: Sending, journal: Journal): Asking | undefined {
  // What a user says to staff must not pass for an answer to the agent, such as a yes to a refund.
  if (journal.state.isHeld) return undefined;
  return replaces ? undefined : askInTurn(journal);
}

type Fate = "is held" | "starts a turn" | "is answered during the wait" | "stays queued";

/** What becomes of the first queued input. `isIdle` says that nothing in the open turn can move. */
function fateOf(input: Input, journal: Journal, isIdle: boolean): Fate {
  const { state, tree } = journal;
  if (state.isHeld) return "is held";
  if (state.paused) return "stays queued";
  if (!tree) return "starts a turn";
  return isIdle && mayAnswerWhileWaiting(input, journal)
    ? "is answered during the wait"
    : "stays queued";
}

/** Takes up the queued inputs that need wait no longer. Returns whether there were any. */
export function takeQueued(journal: Journal, at: number, isIdle = false): boolean {
  const { state } = journal;
  const [input] = state.queue;
  if (!input) return false;
  // An input that was held is in the conversation already, and a follow-up's cue has no message.
  const takesMessage = input.joinedAt || input.isFollowUp ? undefined : input.messageSeq;
  // `pendingCut` is how far back the conversation must be cut, if this input is an edit.
  const entry = { takesMessage, cutsFrom: state.pendingCut };
  const taking = {
    input: input.input,
    messageId: input.messageId,
    isFollowUp: input.isFollowUp,
    ...entry,
  };

  switch (fateOf(input, journal, isIdle)) {
    case "stays queued":
      return false;
    case "is held": {
      // A turn that has yet to end would add its last step after the cut. Staff who must settle its write
      // also need the words that led to it, so the edit counts as a new message.
      const cutsFrom = journal.tree?.root.stop ? undefined : entry.cutsFrom;
      journal.append({ type: "input.joined", takesMessage, cutsFrom }, { at });
      break;
    }
    case "starts a turn":
      journal.append(
        { type: "turn.started", ...taking, configVersion: input.configVersion },
        { at },
      );
      break;
    case "is answered during the wait":
      answerWhileWaiting(journal, taking, at);
      break;
  }
  // The turn is not idle once it has taken an input.
  takeQueued(journal, at);
  return true;
}

/** Gives the inputs that were held back to the agent. */
export function queueAgain(journal: Journal, held: Input[]): void {
  for (const input of asInputs(held, journal)) journal.append({ type: "input.received", ...input });
}

/**
 * Gives up every input that no turn is at work on, as a cancel or a block does. If a turn goes on, its
 * own input is given up too, in case a takeover should cut it short.
 */
export function withdraw(journal: Journal, { turnGoesOn = false } = {}): void {
  const { held, queue } = journal.state;
  if (turnGoesOn || [...held, ...queue].some(({ joinedAt }) => joinedAt))
    journal.append({ type: "input.withdrawn" });
  dropQueued(journal, 0);
}

/** Drops the queued messages from a `seq` on, if there are any. */
export function dropQueued(journal: Journal, dropsFrom: number): void {
  if (journal.state.queue.some(({ messageSeq }) => messageSeq >= dropsFrom)) {
    journal.append({ type: "input.dropped", dropsFrom });
  }
}

/** The messages become one input. A graph that cannot take them as one gets a turn for each. */
function asInputs(inputs: Input[], journal: Journal): Input[] {
  const last = inputs.at(-1);
  if (!last) return [];
  const permissions = inputs.map((each) => each.permissions).reduce(commonPermissions);
  const pieces = inputs
    .flatMap(({ pieces, messageSeq, input }) => pieces ?? { messageSeq, input })
    .slice(-LIMITS.queuedMessages);
  const graph = journal.configAt(last.configVersion).graphs[journal.state.agent];
  const input = inputFrom(pieces, graph, journal.values) ?? last.input;
  const isOnlyTheLast = pieces.length > 1 && canonical(input) === canonical(last.input);
  if (graph && isOnlyTheLast) {
    return inputs.length > 1 ? inputs.flatMap((each) => asInputs([each], journal)) : inputs;
  }

  const joinedAt = inputs[0]?.joinedAt;
  return [{ ...last, permissions, input, joinedAt, pieces }];
}
