// What staff do to take a conversation over, and to hand it back.

import { type Caller, type Refusal, refuse, SIDE_CALL } from "../../task/access.ts";
import { staffSpeaker } from "../../task/commands/speaker.ts";
import { cancelTurn } from "../../task/commands/steer.ts";
import type { Timer } from "../../task/driver/timers.ts";
import { queueAgain } from "../../task/intake.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { awaitsDecision } from "./silence.ts";

export function takeOver(
  journal: Journal,
  caller: Caller,
  { force, releaseAfterSeconds }: { force?: boolean; releaseAfterSeconds: number },
): Refusal | undefined {
  const { state, tree } = journal;
  const { takeover } = state.memory;
  if (state.aside) return SIDE_CALL;
  if (takeover?.by === caller.id) return undefined;
  if (takeover && !force) {
    const colleague = takeover.name ?? takeover.by;
    return refuse("conflict", `${colleague} has this task. Send force to take it from them.`);
  }
  const isLeftOpen = tree && (awaitsDecision(tree.asking) || tree.root.stop);
  if (!takeover && !isLeftOpen) cancelTurn(journal, caller);
  const { name } = staffSpeaker(caller);
  journal.append({ type: "task.takenOver", by: caller.id, name, releaseAfterSeconds });
  return undefined;
}

export function release(
  journal: Journal,
  caller: Caller | undefined,
  { note }: { note?: string } = {},
): Refusal | undefined {
  const { held, memory } = journal.state;
  if (!memory.takeover) return refuse("conflict", "Nobody has this task.");
  const kept = note?.trim() ? journal.values.keep(note) : undefined;
  journal.append({ type: "task.released", by: caller?.id, note: kept });
  queueAgain(journal, held);
  return undefined;
}

export const releaseAfterSilence: Timer = {
  dueAt: ({
    state: {
      memory: { takeover },
    },
  }) => takeover && takeover.activeAt + takeover.releaseAfterSeconds * 1000,
  fire: (journal) => void release(journal, undefined),
};
