// No note and no barred words reached a customer, and a blocked user started nothing.

import type { Conversation } from "../conversation.ts";
import type { Simulation } from "../simulation.ts";

export function* notesAndBlocksHold(sim: Simulation) {
  for (const reader of sim.leaks) yield [`a note reached ${reader}`, ""];
  if (sim.hasShownBarred) yield ["words that an output guard bars reached a customer", ""];
  for (const request of sim.servedWhileBlocked) yield ["a blocked user was served", request];
  for (const task of sim.record.all.filter(({ forkedFrom }) => !forkedFrom)) {
    const starts = task.eventsOf("turn.started", "input.taken");
    const started = starts.find(({ seq }) => wasBlockedAt(task, seq));
    if (started) yield ["work began for a blocked user", `event ${started.seq} in ${task.id}`];
  }
}

function wasBlockedAt(task: Conversation, seq: number): boolean {
  const latest = task.acts.findLast(
    ({ kind, isCertain, seenBefore, seenAfter }) =>
      (kind === "block" && isCertain && seenAfter < seq) ||
      (kind === "unblock" && seenBefore < seq),
  );
  return latest?.kind === "block";
}
