// An ask for staff was closed only by staff, by its expiry, or by a user's explicit cancel.

import type { Conversation } from "../conversation.ts";
import { ADMIN } from "../people.ts";
import type { Simulation } from "../simulation.ts";

const CANCELS = ["cancel", "edit", "interrupt", "delete", "erase"];

export async function* staffAsksStayOpen(sim: Simulation) {
  const { asks: listed } = (await sim.api.get(ADMIN, "/asks")).body;
  for (const task of sim.record.all) {
    for (const opened of task.eventsOf("ask.opened").filter(({ ask }) => ask.for === "staff")) {
      const closing = task.closingOf(opened.ask.id);
      const { id, kind } = opened.ask;
      const where = `${id} in ${task.id}`;
      if (closing) {
        if (!hadCause(task, opened, closing)) yield [`an open ${kind} was closed`, where];
      } else if (task.goneAt === undefined) {
        const isListed = listed.some((ask) => ask.id === id && ask.taskId === task.id);
        if (!isListed) yield [`an open ${kind} is not listed for staff`, where];
      } else if (task.hasExpired && !wasDecided(task, id)) {
        // A task that waited only for that answer may delete itself before its last events are read.
        yield [`a task was deleted with an open ${kind}`, where];
      }
    }
  }
}

function hadCause(task: Conversation, opened, closing): boolean {
  const { ask } = opened;
  // A fork begins with events whose causes lie in the original, and drops the approvals that it copied.
  if (task.forkedFrom && closing.at <= task.eventsOf("task.forked").at(-1).at) return true;
  if (Date.parse(closing.at) >= Date.parse(ask.expiresAt)) return true;
  if (closing.type === "ask.answered") return wasDecided(task, ask.id);
  // A takeover is what a hand-off asks for, but one within a graph waits for its answer.
  const endsByTakeover = ask.handOff && !isInGraph(task, opened);
  if (endsByTakeover && task.channel === "desk") return true;
  const kinds = endsByTakeover ? [...CANCELS, "takeover"] : [...CANCELS];
  if (cameAfterAnAnswer(task, opened)) kinds.push("regenerate");
  return task
    .actsOf(...kinds)
    .some(({ seenBefore, seenAfter }) => seenAfter >= opened.seq && seenBefore < closing.seq);
}

/** A regenerate replaces all that came after its message: a follow-up, or what the agent did after an earlier wait. */
const cameAfterAnAnswer = (task: Conversation, opened): boolean =>
  task
    .eventsOf("input.taken", "turn.started")
    .filter(({ turn, seq }) => turn === opened.turn && seq < opened.seq)
    .some((event) =>
      event.type === "input.taken" ? opened.ask.kind === "limit" : task.isFollowUp(event),
    );

const wasDecided = (task: Conversation, id: string): boolean =>
  task.actsOf("decide").some(({ askId, by }) => askId === id && by === "staff");

const isInGraph = (task: Conversation, { turn, path }): boolean =>
  task.eventsOf("node.started").some((node) => node.turn === turn && path.startsWith(node.path));
