import { chatRequest } from "../chat.ts";
import type { Conversation } from "../conversation.ts";
import { prefixFor, YES } from "../marks.ts";
import { newCustomer } from "../people.ts";
import type { Simulation } from "../simulation.ts";
import { MINUTE } from "../time.ts";
import { asksOf, customersTask, type Move } from "./move.ts";
import { arrive, deliver, newMark, newMessage, say, sayToTask } from "./speech.ts";

const isAsked = (task: Conversation) => customersTask(task) && asksOf(task, "user").length > 0;
const isChat = (task: Conversation) => customersTask(task) && task.chat !== undefined;
const isPlainTask = (task: Conversation) => customersTask(task) && !task.chat && !task.channel;

const isVisitorsTask = (task: Conversation) => isPlainTask(task) && task.customer.isVisitor;
const awaitsBrowser = (task: Conversation) =>
  customersTask(task) && asksOf(task, "user").some(({ kind }) => kind === "client");
/** Staff have replied since the customer was asked to approve something, so a yes may mean either. */
const wasSpokenOver = (task: Conversation) =>
  isAsked(task) &&
  task.openAsks[0].seq < task.staffReplies.at(-1)?.seq &&
  task.usersMessages.at(-1).seq < task.staffReplies.at(-1).seq;

const press = (kind: string) => (sim: Simulation, task: Conversation) =>
  sim.record.act([task], { kind, by: "user" }, () =>
    sim.api.post(task.customer, `/tasks/${task.id}/${kind}`),
  );

export const CUSTOMER_MOVES: Move[] = [
  { name: "begin", weight: 2, make: arrive },
  { name: "send", weight: 24, on: customersTask, make: (sim, task) => say(sim, task) },
  { name: "say yes", weight: 14, on: isAsked, make: (sim, task) => say(sim, task, YES) },
  {
    name: "say yes to staff",
    weight: 40,
    on: wasSpokenOver,
    make: (sim, task) => say(sim, task, YES),
  },
  { name: "say no", weight: 3, on: isAsked, make: (sim, task) => say(sim, task, "No.") },
  { name: "stray yes", weight: 1, on: customersTask, make: (sim, task) => say(sim, task, YES) },
  { name: "press a button", weight: 8, on: isAsked, make: pressButton },
  { name: "answer for another", weight: 2, on: (task) => task.openAsks.length > 0, make: meddle },
  { name: "interrupt", weight: 2.5, on: isPlainTask, make: interrupt },
  { name: "edit", weight: 4, needs: "edits", on: isChat, make: edit },
  { name: "regenerate", weight: 4, needs: "regenerates", on: isChat, make: regenerate },
  { name: "stop", weight: 3, on: customersTask, make: press("stop") },
  { name: "cancel", weight: 1.5, on: customersTask, make: press("cancel") },
  { name: "rate", weight: 2, needs: "ratings", on: customersTask, make: rate },
  { name: "the browser answers", weight: 40, on: awaitsBrowser, make: pressButton },
  { name: "ask for a person", weight: 1, on: customersTask, make: press("escalate") },
  { name: "sign in", weight: 5, needs: "claims", on: isVisitorsTask, make: signIn },
  {
    name: "sign in while asked to confirm",
    weight: 60,
    needs: "claims",
    on: (task) =>
      isVisitorsTask(task) && asksOf(task, "user").some(({ kind }) => kind === "approval"),
    make: signIn,
  },
  { name: "look", weight: 3, on: customersTask, make: look },
];

function pressButton(sim: Simulation, task: Conversation) {
  const ask = sim.dice.pick(asksOf(task, "user"));
  const bodies = {
    question: () => ({ decision: "reply", value: `${newMark(sim, task.customer)} that one` }),
    approval: () => ({ decision: sim.dice.pick(["approve", "approve", "reject"]) }),
    client: () =>
      sim.dice.pick([
        { decision: "result", value: `${task.customer.prefix}cart` },
        { decision: "error", note: "No." },
      ]),
  };
  const body = bodies[ask.kind]();
  return sim.record.act([task], { kind: "decide", by: "user", askId: ask.id, ...body }, () =>
    sim.api.post(task.customer, `/tasks/${task.id}/asks/${ask.id}`, body),
  );
}

/** A visitor signs in, and takes one chat along. */
async function signIn(sim: Simulation, task: Conversation) {
  const visitor = task.customer;
  const member = await newCustomer(sim, `member${sim.nextNumber()}`, false);
  sim.customers.push(member);
  // What they have written so far now lies with two users, so it is judged only once both are gone.
  visitor.prefix = prefixFor(sim.nextNumber());
  const claim = () =>
    sim.api.post(member, `/tasks/${task.id}/claim`, { visitorToken: visitor.token });
  let answer = await claim();
  while (answer.status >= 500) {
    await sim.pass(MINUTE);
    answer = await claim();
  }
  await sim.record.catchUp();
  if (answer.ok && (await sim.api.get(visitor, `/tasks/${task.id}`)).ok)
    sim.faults.push("a visitor can still read a task that has been claimed");
}

/** A customer tries to approve what is for staff, or what is for another customer. */
function meddle(sim: Simulation, task: Conversation) {
  const { ask } = sim.dice.pick(task.openAsks);
  const others = sim.customers.filter((each) => each !== task.customer);
  const person = ask.for === "staff" ? task.customer : sim.dice.pick(others);
  if (ask.kind !== "approval") return undefined;
  const act = { kind: "decide", by: "stranger", askId: ask.id, decision: "approve" };
  return sim.record.act([task], act, () =>
    sim.api.post(person, `/tasks/${task.id}/asks/${ask.id}`, { decision: "approve" }),
  );
}

function interrupt(sim: Simulation, task: Conversation) {
  const said = newMessage(sim, task.customer);
  return sim.record.act([task], { kind: "interrupt", by: "user", text: said.text }, () =>
    sayToTask(sim, task, said, { ifBusy: "interrupt" }),
  );
}

async function edit(sim: Simulation, task: Conversation) {
  const chat = sim.chats.get(task.chat);
  const { history } = chat;
  const index = Math.max(0, history.length - sim.dice.between(1, 3));
  // OpenAI's protocol has no way to edit a chat's first message.
  if (index === 0 && chat.protocol === "OpenAI") return;
  const said = { ...newMessage(sim, task.customer), id: history[index].id };
  chat.history = [...history.slice(0, index), said];
  const act = { kind: "edit", by: "user", text: said.text, replaces: history[index].text };
  const answer = await sim.record.act([task], act, () =>
    deliver(sim, said, chatRequest(sim, task.customer, chat, "edit")),
  );
  if (!answer.ok) chat.history = history;
}

function regenerate(sim: Simulation, task: Conversation) {
  const chat = sim.chats.get(task.chat);
  const { text } = chat.history.at(-1);
  const act = { kind: "regenerate", by: "user", text, replaces: text };
  return sim.record.act([task], act, chatRequest(sim, task.customer, chat, "regenerate"));
}

function rate(sim: Simulation, task: Conversation) {
  const rated = task.eventsOf("message.rated").map(({ messageId }) => messageId);
  const answer = task
    .eventsOf("message.added")
    .findLast(({ message }) => message.role === "assistant" && !message.note);
  if (!answer || rated.includes(answer.message.id)) return undefined;
  return sim.api.post(task.customer, `/tasks/${task.id}/feedback`, {
    messageId: answer.message.id,
    rating: sim.dice.pick(["up", "down"]),
    comment: newMark(sim, task.customer),
  });
}

/** The customer reads one of their views, in which the API's client looks for notes. */
function look(sim: Simulation, { id, agent, chat, customer }: Conversation) {
  const views = [
    [`/tasks/${id}`],
    [`/tasks/${id}/messages?replaced=true`],
    [`/tasks/${id}/events`],
    [`/tasks/${id}/events`, { accept: "text/event-stream" }],
    ["/tasks"],
    [`/users/${customer.id}/export`],
    ...(chat ? [[`/ai-sdk/${agent}/${chat}/messages`], [`/ag-ui/${agent}/${chat}/messages`]] : []),
  ];
  return sim.api.get(customer, ...sim.dice.pick(views));
}
