import type { Conversation } from "../conversation.ts";
import { RELEASE_NOTE, STAFF_NOTE } from "../marks.ts";
import { ADMIN } from "../people.ts";
import type { Simulation } from "../simulation.ts";
import { anyTask, asksOf, customersTask, type Move } from "./move.ts";

const isTakenOver = (task: Conversation) => task.isTakenOver;
const asksStaff = (task: Conversation) => asksOf(task, "staff").length > 0;
const awaitsConsent = (task: Conversation) =>
  asksOf(task, "user").some(({ kind }) => kind === "approval");
const hasGoneWrong = (task: Conversation) =>
  ["stopped", "failed"].includes(task.eventsOf("turn.ended").at(-1)?.status);

export const STAFF_MOVES: Move[] = [
  { name: "decide", weight: 10, on: asksStaff, make: decide },
  { name: "reply", weight: 2, on: customersTask, make: reply },
  { name: "reply to the taken", weight: 4, on: isTakenOver, make: reply },
  { name: "reply over an approval", weight: 8, on: awaitsConsent, make: reply },
  { name: "note", weight: 3, on: anyTask, make: note },
  { name: "take over", weight: 5, needs: "takeover", on: customersTask, make: takeOver },
  { name: "release", weight: 12, on: isTakenOver, make: release },
  { name: "dismiss", weight: 2, on: hasGoneWrong, make: dismiss },
  { name: "cancel", weight: 0.5, on: anyTask, make: (sim, task) => post(sim, task, "cancel") },
  { name: "fork", weight: 1, needs: "forks", on: customersTask, make: fork },
  { name: "delete", weight: 0.5, on: anyTask, make: deleteTask },
];

function post(sim: Simulation, task: Conversation, route: string, body = {}, act = {}) {
  return sim.record.act([task], { kind: route, by: "staff", ...act }, () =>
    sim.api.post(sim.dice.pick(sim.staff), `/tasks/${task.id}/${route}`, body),
  );
}

/** How staff answer each kind of ask. They settle an outcome truthfully, from the service's record. */
const DECISIONS = {
  approval({ dice }: Simulation, { args }) {
    if (dice.chance(0.25)) return { decision: "reject" };
    const isEdited = args?.amount && dice.chance(0.2);
    return { decision: "approve", value: isEdited ? { ...args, amount: 20 } : undefined };
  },
  outcome({ dice, writes }: Simulation, { callId, decisions }) {
    const hasHappened = writes.some((write) => write.callId === callId);
    if (hasHappened) return { decision: "happened", value: { id: callId } };
    return { decision: dice.pick(decisions.filter((each) => each !== "happened")) };
  },
  question: () => ({ decision: "reply", value: "That is in order." }),
  limit: ({ dice }: Simulation) => ({ decision: dice.pick(["continue", "stop"]) }),
  undo: () => ({ decision: "retry" }),
};

/** Staff read the task first, since a cancel may have narrowed an ask's decisions since it opened. */
export async function decide(sim: Simulation, task: Conversation) {
  const { asks = [] } = (await sim.api.get(ADMIN, `/tasks/${task.id}`)).body;
  const ask = sim.dice.pick(asks.filter((each) => each.for === "staff"));
  if (!ask) return undefined;
  const body = DECISIONS[ask.kind](sim, ask);
  return post(sim, task, `asks/${ask.id}`, body, { kind: "decide", askId: ask.id, ...body });
}

export function reply(sim: Simulation, task: Conversation) {
  return post(sim, task, "replies", { text: "Shall I cancel it?" });
}

function note(sim: Simulation, task: Conversation) {
  const text = `${STAFF_NOTE} on ${task.customer.prefix}`;
  return post(sim, task, "replies", { text, note: true });
}

function takeOver(sim: Simulation, task: Conversation) {
  return post(sim, task, "takeover", { force: sim.dice.chance(0.5) });
}

export function release(sim: Simulation, task: Conversation) {
  return post(sim, task, "release", sim.dice.chance(0.4) ? { note: RELEASE_NOTE } : {});
}

export function dismiss(sim: Simulation, task: Conversation) {
  return post(sim, task, "dismiss");
}

function fork(sim: Simulation, task: Conversation) {
  return post(sim, task, "fork", { seq: sim.dice.between(Math.min(5, task.seq), task.seq) });
}

function deleteTask(sim: Simulation, task: Conversation) {
  return sim.record.act([task], { kind: "delete", by: "staff" }, () =>
    sim.api.send(sim.dice.pick(sim.staff), "DELETE", `/tasks/${task.id}`),
  );
}
