// What staff do to take a conversation over, and to hand it back.

import { CANCELLED } from "../../run/events.ts";
import { ROOT } from "../../run/tree.ts";
import { type Caller, type Refusal, refuse, SIDE_CALL } from "../../task/access.ts";
import { usersAsks } from "../../task/commands/answer.ts";
import { staffSpeaker } from "../../task/commands/speaker.ts";
import type { Timer } from "../../task/driver/timers.ts";
import { queueAgain } from "../../task/intake.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { stopAnswering } from "../../task/while-waiting.ts";
import { mustStayOpen } from "./moves.ts";
import type { Lapse } from "./state.ts";

/** Gives the conversation to the caller. An agent's turn is cut short, unless that would lose something. */
export function takeOver(
  journal: Journal,
  caller: Caller,
  { force, releaseAfterSeconds, needsReply }: { force?: boolean } & Lapse,
): Refusal | undefined {
  const { state, tree } = journal;
  const { takeover } = state.shared;
  if (state.isSideCall) return SIDE_CALL;
  if (takeover?.by === caller.id) return undefined;
  if (takeover && !force) {
    const colleague = takeover.name ?? takeover.by;
    return refuse("conflict", `${colleague} has this task. Send force to take it from them.`);
  }
  const { name } = staffSpeaker(caller);
  journal.append({ type: "task.takenOver", by: caller.id, name, releaseAfterSeconds, needsReply });
  if (takeover || !tree || tree.root.stop) return undefined;

  if (state.agent in journal.config.graphs || mustStayOpen(tree)) {
    // With `whileWaiting: answer`, a second agent may be speaking beside the call that waits.
    stopAnswering(journal);
  } else {
    // A pause belongs to the turn that ends here, and would otherwise hold up the one after the release.
    if (state.paused) journal.append({ type: "task.resumed", by: caller.id });
    journal.append({ type: "run.stopping", ...CANCELLED }, { path: ROOT });
  }
  return undefined;
}

/** Hands the conversation back. A suspended graph goes on, and the agent is given what staff have not answered. */
export function release(
  journal: Journal,
  caller: Caller | undefined,
  { note }: { note?: string } = {},
): Refusal | undefined {
  const { held, shared } = journal.state;
  if (!shared.takeover) return refuse("conflict", "Nobody has this task.");
  const kept = note?.trim() ? journal.values.keep(note) : undefined;
  journal.append({ type: "task.released", by: caller?.id, note: kept });
  queueAgain(journal, held);
  // The held inputs stay queued while a graph waits for the answer to its question. Closing the ask
  // makes its run ask again, so that the user knows what is needed.
  for (const { ask, path } of held.length > 0 ? usersAsks(journal) : []) {
    if (ask.kind === "question") journal.append({ type: "ask.closed", askId: ask.id }, { path });
  }
  return undefined;
}

export const releaseAfterSilence: Timer = {
  dueAt: ({
    state: {
      shared: { takeover },
    },
  }) =>
    takeover && !takeover.needsReply
      ? takeover.activeAt + takeover.releaseAfterSeconds * 1000
      : undefined,
  fire: (journal) => void release(journal, undefined),
};
