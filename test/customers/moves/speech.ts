// This is how a customer words a message, and gets it to a task.

import { chatRequest, PROTOCOLS, type Said } from "../chat.ts";
import type { Conversation } from "../conversation.ts";
import { saidIn } from "../marks.ts";
import type { Customer } from "../people.ts";
import type { Simulation } from "../simulation.ts";
import { WISHES } from "../wishes.ts";

export const newMark = (sim: Simulation, { prefix }: Customer): string =>
  `${prefix}said${sim.nextNumber()}`;

export function newText(sim: Simulation, customer: Customer): string {
  const { dice } = sim;
  const wishes = WISHES.filter(({ needs }) => !needs || sim.isOn(needs));
  const words = Array.from({ length: dice.between(1, 2) }, () => dice.pickByWeight(wishes).word);
  const order = `${customer.prefix}order${sim.isOn("repeats") ? 1 : sim.nextNumber()}`;
  return `${newMark(sim, customer)} ${words.join(" ")} ${order}`;
}

export function newMessage(sim: Simulation, customer: Customer, text?: string): Said {
  const hasFile = !text && sim.isOn("files") && sim.dice.chance(0.2);
  const file = hasFile
    ? { name: "receipt.txt", type: "text/plain", data: btoa(`${customer.prefix}receipt`) }
    : undefined;
  const context =
    sim.isOn("context") && sim.dice.chance(0.5) ? { page: `/${customer.prefix}page` } : undefined;
  return { id: `said-${sim.nextNumber()}`, text: text ?? newText(sim, customer), file, context };
}

/** A client sends a request again after an error, and now and then because it lost the answer. */
export async function deliver(sim: Simulation, { text }: Said, request) {
  const first = await request();
  const isSentAgain = first.status >= 500 || sim.dice.chance(0.1);
  const second = isSentAgain ? await request() : first;
  const answer = first.ok || second.isRefused ? first : second;
  const [mark] = saidIn(text);
  if (answer.ok && mark) sim.accepted.push({ taskId: answer.taskId, mark });
  return answer;
}

function taskRequest(sim: Simulation, customer: Customer, path: string, said: Said, more: object) {
  const body = {
    input: said.text,
    files: said.file && [said.file],
    context: said.context,
    ...more,
  };
  return () => sim.api.post(customer, path, body, { "idempotency-key": said.id });
}

function begin(sim: Simulation, customer: Customer) {
  const { dice } = sim;
  const agent = sim.isOn("graphs") && dice.chance(0.3) ? "booking" : "clerk";
  const said = newMessage(sim, customer);
  if (!sim.isOn("chat protocols") || dice.chance(0.4)) {
    return deliver(sim, said, taskRequest(sim, customer, "/tasks", said, { agent }));
  }
  const protocol = dice.pick(Object.keys(PROTOCOLS));
  const chat = { id: `chat-${sim.nextNumber()}`, agent, protocol, history: [said] };
  sim.chats.set(chat.id, chat);
  return deliver(sim, said, chatRequest(sim, customer, chat, "send"));
}

export async function say(sim: Simulation, task: Conversation, text?: string) {
  const said = newMessage(sim, task.customer, text);
  if (task.channel) return sim.channels.write(task.customer, said);
  const chat = sim.chats.get(task.chat);
  if (!chat) return sayToTask(sim, task, said);
  chat.history.push(said);
  const answer = await deliver(sim, said, chatRequest(sim, task.customer, chat, "send"));
  if (!answer.ok) chat.history.pop();
  return answer;
}

export function sayToTask(sim: Simulation, task: Conversation, said: Said, more = {}) {
  const path = `/tasks/${task.id}/messages`;
  return deliver(sim, said, taskRequest(sim, task.customer, path, said, more));
}

/** A customer with an account or a visitor's token begins a task, or else a new one writes on a channel. */
export function arrive(sim: Simulation) {
  const way = sim.dice.pick([
    "API",
    "API",
    ...["email", "Chatwoot"].filter((name) => sim.isOn(name)),
  ]);
  if (way === "API") return begin(sim, sim.dice.pick(sim.customers.filter(({ token }) => token)));
  const sender = sim.channels.newCorrespondent(way);
  sim.channels.write(sender, newMessage(sim, sender), true);
  return sim.pass(0);
}
