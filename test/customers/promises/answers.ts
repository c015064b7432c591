// Each message got an answer or a notice, or its task is in the Inbox, or its user withdrew it or was blocked.

import { GUARD_REPLY, RULE_REPLY } from "../config.ts";
import type { Conversation } from "../conversation.ts";
import { saidIn } from "../marks.ts";
import { ADMIN } from "../people.ts";
import type { Simulation } from "../simulation.ts";
import { checkNotice, givesNotice, wentWrong } from "./notices.ts";
import { wasWithdrawn } from "./withdrawals.ts";

const REFUSED_WORDS = { [RULE_REPLY]: "rude", [GUARD_REPLY]: "weather" };

export async function* everyMessageIsAnswered(sim: Simulation) {
  for (const { taskId, mark } of sim.accepted) {
    const messages = sim.record.get(taskId)?.usersMessages ?? [];
    if (!messages.some(({ message }) => message.content.includes(mark))) {
      yield ["a message was accepted, and is in no conversation", `${mark} in ${taskId}`];
    }
  }

  const { tasks: inbox } = (await sim.api.get(ADMIN, "/inbox")).body;
  for (const task of sim.record.all.filter(({ forkedFrom }) => !forkedFrom)) {
    const listed = inbox.find(({ id }) => id === task.id);
    yield* checkRefusals(task);
    if (restedBeforeAnswering(task)) yield ["a reply ended just before its answer began", task.id];
    const isStored = task.goneAt === undefined;
    if (isStored) yield* checkNotice(sim, task);
    if (!listed?.waitingSince && needsPerson(sim, task) && (isStored || task.hasExpired)) {
      yield ["the agent could not go on, and the task is not in the Inbox", task.id];
    }
    if (isStored && !listed?.waitingSince && wantsPerson(task))
      yield ["a user asked for a person, and is not in the Inbox", task.id];
    if (listed?.waitingSince || (!isStored && !task.hasExpired)) continue;
    const left = task.usersMessages.find((said) => !isDealtWith(task, said));
    if (left) yield ["a message was left unanswered", `${left.message.id} in ${task.id}`];
  }
}

/** A client stops reading once the task waits, so it would miss an answer that was about to begin. */
const restedBeforeAnswering = ({ events }: Conversation): boolean =>
  events.some(({ type }, at) => type === "run.suspended" && events[at - 1].status === "waiting");

/** A guard's reply is no answer to a message that the guard had no reason to refuse. */
function* checkRefusals(task: Conversation) {
  const messages = task.eventsOf("message.added").map(({ message }) => message);
  for (const [reply, word] of Object.entries(REFUSED_WORDS)) {
    let deserved = 0;
    for (const { id, author, content } of messages) {
      if (author === "user" && content.includes(word)) deserved++;
      if (content === reply && --deserved < 0) {
        yield ["a guard's reply was given without cause", `${id} in ${task.id}`];
      }
    }
  }
}

function isDealtWith(task: Conversation, said): boolean {
  const enteredSeq = enteredAt(task, said);
  const isAskedBack = !task.isTakenOver && task.openAsks.some(({ ask }) => ask.for === "user");
  return (
    isAskedBack ||
    wasAskedUntilExpiry(task) ||
    isSuspended(task, said) ||
    task.staffReplies.some(({ seq }) => seq > said.seq) ||
    task.events.some((event) => event.seq > enteredSeq && respondsTo(said, event, task)) ||
    wasWithdrawn(task, said, enteredSeq)
  );
}

/** The user never replied, and retention closed the question in order to undo the turn's work. */
function wasAskedUntilExpiry(task: Conversation): boolean {
  const expiry = task.eventsOf("task.cancelled").find(({ isExpired }) => isExpired);
  return task
    .eventsOf("ask.opened")
    .some(({ ask }) => ask.for === "user" && task.closingOf(ask.id)?.seq > expiry?.seq);
}

/** The turn that has the message is still open while staff have the task, so a release resumes it. */
function isSuspended(task: Conversation, said): boolean {
  const isTurnOpen = task.eventsOf("turn.started", "turn.ended").at(-1)?.type === "turn.started";
  const releasedSeq = task.eventsOf("task.released").at(-1)?.seq ?? 0;
  const isForStaff = task
    .eventsOf("input.joined")
    .some(({ seq, takesMessage }) => takesMessage === said.seq && seq > releasedSeq);
  return task.isTakenOver && isTurnOpen && !isForStaff;
}

/** The `seq` at which a message stopped being queued. */
function enteredAt(task: Conversation, { seq, message }): number {
  if (!message.queued) return seq;
  // An edit is in hand from the start of its turn, though it enters the log only after its check.
  const taking = task.events.find((event) => (event.edit ?? event).takesMessage === seq);
  return taking?.seq ?? Infinity;
}

/** Whether a later event is an answer to the message, or the end of a turn that gives a notice. */
function respondsTo(said, event, task: Conversation): boolean {
  if (event.type === "turn.ended") {
    // A graph's answer is its output, whatever that says.
    return wentWrong(event) || (event.status === "done" && task.agent === "booking");
  }
  if (event.type === "guard.deferred") return event.id === said.seq && givesNotice(event, task);
  if (event.message?.author !== "agent") return false;
  const { content } = event.message;
  const text = said.message.content;
  if (content in REFUSED_WORDS) return text.includes(REFUSED_WORDS[content]);
  const [mark] = saidIn(text);
  if (mark && saidIn(content).includes(mark)) return true;
  // A word such as "yes" has no mark, and a reply to a graph's question may reach no model.
  const answersNode = task.eventsOf("ask.opened").some(({ seq, ask }) => {
    const wasOpen = seq < said.seq && task.closingOf(ask.id)?.seq > said.seq;
    return wasOpen && ask.for === "user" && task.eventsOf("node.started").length > 0;
  });
  return (!mark || answersNode) && content.includes("About");
}

/** Whether a user's turn of an agent that can hand off has gone wrong, and nobody has seen to it since. */
function needsPerson(sim: Simulation, task: Conversation): boolean {
  if (task.agent !== "clerk" || !sim.isOn("hand-off")) return false;
  const followUps = task.eventsOf("turn.started").filter(task.isFollowUp);
  const ends = task.eventsOf("turn.ended");
  const failure = ends.findLast(
    (end) =>
      wentWrong(end) &&
      end.reason.code !== "refused" &&
      !followUps.some(({ turn }) => turn === end.turn),
  );
  if (!failure) return false;
  const remedies = [...task.staffReplies, ...ends.filter(({ status }) => status === "done")];
  return (
    !remedies.some(({ seq }) => seq > failure.seq) &&
    !task.actsOf("dismiss", "resolve").some(({ seenAfter }) => seenAfter >= failure.seq)
  );
}

function wantsPerson(task: Conversation): boolean {
  const asked = task.actsOf("escalate").findLast(({ isCertain }) => isCertain);
  const remedies = [...task.staffReplies, ...task.eventsOf("task.dismissed")];
  return Boolean(asked) && !remedies.some(({ seq }) => seq > asked.seenBefore);
}
