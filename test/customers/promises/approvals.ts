// Each write that needed approval had it, from the right person, for those arguments, while that was the
// question before them.

import { isDeepStrictEqual } from "node:util";
import type { Conversation } from "../conversation.ts";
import { YES } from "../marks.ts";
import type { Write } from "../services.ts";
import type { Simulation } from "../simulation.ts";

export function* writesAreApproved(sim: Simulation) {
  for (const write of sim.writes) {
    const task = sim.record.get(write.taskId);
    const approver = task.forkedFrom ? "staff" : sim.config.tools[write.tool].approval;
    const asks = task
      .eventsOf("ask.opened")
      .filter(({ ask }) => ask.kind === "approval" && ask.callId === write.callId);
    if (approver === "none" && asks.length === 0) continue;
    // A call that needs no approval of its own may be a repeat, which the user must approve.
    const needed = approver === "none" ? "user" : approver;
    if (!asks.some((opened) => wasApproved(task, opened, write, needed))) {
      yield [`a write lacks the approval of ${needed}`, `${write.callId} in ${task.id}`];
    }
  }
}

function wasApproved(task: Conversation, opened, write: Write, approver: string): boolean {
  const { ask } = opened;
  const closing = task.closingOf(ask.id);
  if (closing?.decision !== "approve" || Date.parse(closing.at) > write.at) return false;
  // A turn that began before a claim works for the visitor, who has left.
  const began = task.eventsOf("turn.started").find(({ turn }) => turn === opened.turn);
  if (ask.for === "user" && began.seq < task.claimedSeq && task.claimedSeq < closing.seq)
    return false;
  const byButton = task
    .actsOf("decide")
    .filter((act) => act.askId === ask.id && act.decision === "approve")
    .filter(({ by }) => by === "staff" || by === approver)
    .some(({ value }) => isDeepStrictEqual(value ?? ask.args, write.args));
  if (byButton) return !(Date.parse(closing.at) > Date.parse(ask.expiresAt));
  if (approver !== "user" || !isDeepStrictEqual(ask.args, write.args)) return false;
  return task.usersMessages
    .filter(({ seq, message }) => seq > opened.seq && seq < closing.seq && message.content === YES)
    .some((yes) => wasTheQuestion(task, opened, yes));
}

function wasTheQuestion(task: Conversation, opened, yes): boolean {
  const interruptions = [...task.staffReplies, ...task.eventsOf("task.takenOver")];
  return (
    !interruptions.some(({ seq }) => seq > opened.seq && seq < yes.seq) &&
    !task.wasTakenOverAt(yes.seq) &&
    Date.parse(yes.at) <= Date.parse(opened.ask.expiresAt)
  );
}
