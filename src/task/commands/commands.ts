import type { Pinned } from "../../config/configs.ts";
import type { Config } from "../../config/schema.ts";
import { mismatch } from "../../expr/schema.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { type Caller, isStaff, type Refusal, refuse } from "../access.ts";
import type { Host } from "../host.ts";
import { configName, Journal } from "../journal/journal.ts";
import type { ChatMessage, Identity } from "../journal/state.ts";
import { answer, answerByMessage } from "./answer.ts";

export interface Message {
  input: Json;
  /** The config that is current. */
  config: Pinned;
  ifBusy?: "queue" | "interrupt" | "reject";
  /** Makes the request safe to send again. `hash` tells a repeat from another use of the key. */
  once?: { key: string; hash: string };
  messageId?: string;
  replaces?: number;
}

export interface Start extends Message, Omit<Identity, "metadata" | "user" | "byStaff"> {
  metadata?: JsonObject;
  history?: ChatMessage[];
}

/** A task with no input yet. Nothing of it is stored before its first commit. */
export function create(host: Host, caller: Caller, start: Omit<Start, "input">): Journal {
  const { id, agent, traceId, origin, parentSpan, chat, aside, trial, metadata, history } = start;
  return Journal.create(host, ({ keep }) => ({
    seq: 1,
    at: host.clock.now(),
    type: "task.created",
    turn: 0,
    id,
    agent,
    user: caller.id,
    byStaff: isStaff(caller) || undefined,
    traceId,
    origin,
    parentSpan,
    chat,
    aside,
    trial,
    metadata: metadata && keep(metadata),
    history: history?.length ? keep(history) : undefined,
  }));
}

/** Why this agent cannot take this input, if it cannot. */
function refuseInput(
  agent: string,
  input: Json,
  caller: Caller,
  config: Config,
): Refusal | undefined {
  const entry = config.agents[agent] ?? config.graphs[agent];
  if (!entry || !(entry.public || isStaff(caller))) {
    return refuse("conflict", `The config no longer has the agent "${agent}".`);
  }
  const problem = mismatch(config.graphs[agent]?.input, input);
  if (!problem) return undefined;
  return refuse("invalid", `The input is not valid. ${problem}`, [
    { path: "input", message: problem },
  ]);
}

function receive(journal: Journal, caller: Caller, message: Message): void {
  const { keep } = journal.values;
  journal.pin(message.config);
  journal.append({
    type: "input.received",
    input: keep(message.input),
    by: caller.id,
    permissions: caller.permissions,
    claims: caller.id === journal.state.user ? keep(caller.claims) : undefined,
    configVersion: message.config.version,
    messageId: message.messageId,
    replaces: message.replaces,
  });
}

function noteRequest(journal: Journal, caller: Caller, { once }: Pick<Message, "once">): void {
  if (once)
    journal.alsoWrite(() => journal.store.addRequest(`${caller.id} ${once.key}`, once.hash));
}

/** `repeat` if this very request has been taken before. */
export function recognise(
  { store, committedStatus }: Journal,
  caller: Caller,
  { once }: Pick<Message, "once">,
): "new" | "repeat" | Refusal {
  const hash = once && committedStatus && store.requestHash(`${caller.id} ${once.key}`);
  if (hash === undefined) return "new";
  if (hash === once?.hash) return "repeat";
  return refuse("conflict", "This Idempotency-Key was used for another request.");
}

function send(journal: Journal, caller: Caller, message: Message): Refusal | undefined {
  const seen = recognise(journal, caller, message);
  if (seen !== "new") return seen === "repeat" ? undefined : seen;
  const answered = message.replaces ? "not an answer" : answerByMessage(journal, caller, message);
  const refusal =
    answered === "not an answer"
      ? enqueue(journal, ...inTrial(journal, caller, message))
      : answered;
  if (!refusal) noteRequest(journal, caller, message);
  return refusal;
}

/** Every turn of a trial has the config and the permissions of its first. */
function inTrial({ state, store }: Journal, caller: Caller, message: Message): [Caller, Message] {
  if (!state.trial || !state.current) return [caller, message];
  const { configVersion: version, permissions } = state.current;
  const config = { version, text: store.text(configName(version)) ?? "{}" };
  return [
    { ...caller, permissions },
    { ...message, config },
  ];
}

function enqueue(journal: Journal, caller: Caller, message: Message): Refusal | undefined {
  const { state, tree, host } = journal;
  const config = host.configs.compile(message.config.text);
  const refusal = state.aside ? undefined : refuseInput(state.agent, message.input, caller, config);
  if (refusal) return refusal;
  if (tree && message.ifBusy === "reject") return refuse("conflict", "A turn is still open.");
  if (state.queue.length >= LIMITS.queuedMessages) {
    const full = refuse("rate_limited", `${LIMITS.queuedMessages} messages are already queued.`);
    return { ...full, retryAfterSeconds: 10 };
  }
  if (tree && (message.ifBusy === "interrupt" || message.replaces)) {
    const keepsQueue = !message.replaces || undefined;
    journal.append({ type: "task.cancelled", by: caller.id, keepsQueue });
  }
  receive(journal, caller, message);
  return undefined;
}

/** What a request may do to a task. Each only appends events, or refuses and appends none. */
export const COMMANDS = {
  send,
  answer,

  cancel(journal: Journal, caller: Caller): undefined {
    if (journal.tree) journal.append({ type: "task.cancelled", by: caller.id });
  },

  pause: (journal: Journal, caller: Caller) => setPaused(journal, caller, true),
  resume: (journal: Journal, caller: Caller) => setPaused(journal, caller, false),
};

function setPaused(journal: Journal, caller: Caller, paused: boolean): Refusal | undefined {
  if (!isStaff(caller)) return refuse("forbidden", "Only staff may pause or resume a task.");
  if (journal.tree && journal.state.paused !== paused) {
    journal.append({ type: paused ? "task.paused" : "task.resumed", by: caller.id });
  }
  return undefined;
}
