import type { Conversation } from "../conversation.ts";
import type { Simulation } from "../simulation.ts";

export const wentWrong = ({ status }): boolean => status === "stopped" || status === "failed";

/**
 * A message that no guard could check gets the notice `failed`. One that was said to staff is owed
 * none until the agent takes it up.
 */
export function givesNotice({ type, seq, id }, task: Conversation): boolean {
  if (type !== "guard.deferred" || task.wasTakenOverAt(seq)) return false;
  const joined = task.eventsOf("input.joined").find(({ takesMessage }) => takesMessage === id);
  const takings = task.eventsOf("turn.started", "input.taken");
  return !joined || takings.some((taking) => taking.seq > joined.seq && taking.seq < seq);
}

/** A customer who has no answer must be able to read why, in their own view of the task. */
export async function* checkNotice(sim: Simulation, task: Conversation) {
  const codes = task.isTakenOver ? undefined : codesOwedIn(task);
  if (!codes) return;
  const { ok, body } = await sim.api.get(task.customer, `/tasks/${task.id}`);
  if (ok && !(codes.includes(body.notice?.code) && body.notice.text)) {
    yield [`a customer lacks the notice ${codes[0]}`, task.id];
  }
}

/** The notices of which the customer must have one, if they are owed any. */
function codesOwedIn(task: Conversation): string[] | undefined {
  const latest = task.eventsOf("turn.started", "turn.ended").at(-1);
  if (!latest) return undefined;
  if (latest.type === "turn.started") {
    const waitsForStaff = task.openAsks.every(({ ask }) => ask.for === "staff");
    const isSpent = /daily/i.test(task.eventsOf("guard.deferred").at(-1)?.reason.code);
    if (isLastMessageUnchecked(task) && !(waitsForStaff && isSpent)) return ["failed"];
    return waitsForStaff ? ["waiting", "failed"] : undefined;
  }

  // Nobody asked for a follow-up, and a reply from staff says more than a notice could.
  const isFollowUp = task.isFollowUp(task.eventsOf("turn.started").at(-1));
  const hasReply = task.staffReplies.some(({ seq }) => seq > latest.seq);
  if (!wentWrong(latest) || isFollowUp || hasReply) return undefined;
  const { code } = latest.reason;
  if (code === "refused") return ["refused"];
  return [code === "daily" || code === "userDaily" ? "daily" : latest.status];
}

function isLastMessageUnchecked(task: Conversation): boolean {
  const last = task.eventsOf("guard.deferred", "ask.answered", "turn.started").at(-1);
  if (!givesNotice(last, task) || last.id !== task.usersMessages.at(-1).seq) return false;
  // The guards try a message again in later turns, even one that has had its notice or staff's reply.
  const hadNotice = task
    .eventsOf("guard.deferred")
    .some(({ id, turn }) => id === last.id && turn < last.turn);
  return !hadNotice && !task.staffReplies.some(({ seq }) => seq > last.id);
}
