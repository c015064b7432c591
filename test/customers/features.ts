// A seed switches each feature on or off. A feature counts as exercised in a task only if the record
// shows that it did something there.

import { GUARD_REPLY, RULE_REPLY } from "./config.ts";
import type { Conversation } from "./conversation.ts";
import type { Simulation } from "./simulation.ts";

type Evidence = (task: Conversation, sim: Simulation) => boolean;

const event =
  (type: string, matches = (_event) => true): Evidence =>
  (task) =>
    task.eventsOf(type).some(matches);
const called = (name: string) => event("tool.finished", ({ tool, ok }) => tool === name && ok);
const asked = (matches) => event("ask.opened", ({ ask }) => matches(ask));
const act =
  (kind: string): Evidence =>
  (task) =>
    task.acts.some((each) => each.kind === kind && each.seenAfter > each.seenBefore);
const refusedWith =
  (reply: string): Evidence =>
  (task) =>
    task.events.some(({ reason, message }) => (reason?.message ?? message?.content) === reply);
const delivered =
  (wanted: string): Evidence =>
  (task, sim) =>
    sim.webhooks.some(({ type, taskId }) => type === wanted && taskId === task.id);

const BUDGETS = ["daily", "userDaily", "modelCalls"];

export const FEATURES: Record<string, Evidence> = {
  takeover: event("task.takenOver"),
  "guards by rule": refusedWith(RULE_REPLY),
  "guards by model": refusedWith(GUARD_REPLY),
  "answers during a wait": event("input.taken"),
  "follow-ups": (task) => task.eventsOf("turn.started").some(task.isFollowUp),
  grounding: event("tool.finished", ({ reason }) => /made-up-1/.test(reason?.message)),
  caps: event("caps.finished"),
  "judges of calls": event("run.started", ({ run }) => run.kind === "callJudge"),
  "output guards": event("answer.rejected"),
  "user memory": called("remember"),
  knowledge: called("help"),
  ratings: event("message.rated"),
  "hand-off": asked(({ handOff }) => handOff),
  ask_user: event("ask.opened", ({ ask }) => ask.message === "Which one?"),
  "user approvals": asked((ask) => ask.kind === "approval" && ask.for === "user"),
  "staff approvals": asked((ask) => ask.kind === "approval" && ask.for === "staff"),
  repeats: (task) =>
    task.events.some(({ ask, reason }) => ask?.repeats || reason?.code === "repeat"),
  graphs: event("node.started"),
  undo: called("uncharge"),
  "human nodes": asked(({ message }) => message === "Is this right?"),
  "graphs as tools": event("tool.finished", ({ tool }) => tool === "booking"),
  budgets: (task) =>
    task.events.some(({ ask, reason }) => ask?.kind === "limit" || BUDGETS.includes(reason?.code)),
  visitors: (task) => task.customer.isVisitor || task.claimedSeq !== undefined,
  claims: event("task.claimed"),
  context: event("message.added", ({ message }) => message.context),
  "client tools": asked(({ kind }) => kind === "client"),
  retention: (task) => task.hasExpired,
  webhooks: delivered("message.added"),
  "webhooks of notes": delivered("note.added"),
  "chat protocols": (task) => task.chat !== undefined,
  edits: act("edit"),
  regenerates: act("regenerate"),
  reviews: event("review.finished"),
  teams: asked(({ team }) => team),
  files: event("message.added", ({ message }) => message.files),
  email: (task) => task.channel === "mail",
  Chatwoot: (task) => task.channel === "desk",
  forks: (task, sim) => sim.record.all.some(({ forkedFrom }) => forkedFrom === task.id),
};

const pairsOf = (names: string[]): string[] =>
  names.flatMap((first, index) => names.slice(index + 1).map((second) => `${first} + ${second}`));

const IN_CHATS = ["chat protocols", "edits", "regenerates"];
const ON_PAGES = [...IN_CHATS, "claims", "context", "client tools", "ratings"];

/** These can never meet. A chat protocol's task cannot be claimed, and a channel's thread has no page. */
const APART = [
  ...IN_CHATS.map((name) => `claims + ${name}`),
  ...ON_PAGES.flatMap((name) => [`${name} + email`, `${name} + Chatwoot`]),
  "email + Chatwoot",
];

export const ALL_PAIRS = pairsOf(Object.keys(FEATURES)).filter((pair) => !APART.includes(pair));

/** The pairs of features that a run has exercised within one task. */
export const pairsIn = (sim: Simulation): string[] =>
  sim.record.all.flatMap((task) =>
    pairsOf(Object.keys(FEATURES).filter((name) => FEATURES[name](task, sim))),
  );
