// A fold cannot read the config, so whatever the guards must check is marked as it is appended.

import type { Config } from "../../config/schema.ts";
import type { Event, EventBody } from "../../run/events.ts";
import type { Values } from "../../run/values.ts";
import { SCHEDULE } from "../../task/access.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Guard } from "./config.ts";
import { guardsOf } from "./config.ts";

interface Guarded {
  isGuarded?: true;
}

declare module "../../run/events.ts" {
  interface Annotations extends Guarded {}
}

declare module "../../conversation/message.ts" {
  interface Message extends Guarded {}
}

declare module "../../task/journal/state.ts" {
  interface Input extends Guarded {}
}

/** Each message of a client's history may cost a call to a model, so only the latest are kept. */
export function markHistory(
  created: Event<"task.created">,
  config: Config,
  { keep, read }: Values,
): Event<"task.created"> {
  if (!created.history || guardsOf(created, config).length === 0) return created;
  const history = keep(read(created.history).slice(-LIMITS.guardedHistory));
  return { ...created, history, isGuarded: true };
}

/** Marks what a user says, and holds back whatever it would cause before it has been checked. */
export function markWords(body: EventBody, journal: Journal): EventBody | undefined {
  const { state } = journal;
  const guardsFor = (author: string | undefined, config = journal.config): Guard[] =>
    author === "user" ? guardsOf(state, config) : [];

  switch (body.type) {
    case "input.received": {
      // An input that was held has been listed for the guards already.
      const isExempt = body.joinedAt || body.by.startsWith(SCHEDULE);
      const guards = isExempt ? [] : guardsFor(body.author, journal.configAt(body.configVersion));
      return { ...body, isGuarded: guards.length > 0 || undefined };
    }
    case "turn.started":
    case "input.taken": {
      const { takesMessage, cutsFrom, ...rest } = body;
      const isGuardedEdit = cutsFrom !== undefined && state.queue[0]?.isGuarded;
      const marked = { ...rest, edit: { takesMessage, cutsFrom } };
      return isGuardedEdit ? marked : undefined;
    }
    case "message.added": {
      const { message } = body;
      const guards = message.answers ? guardsFor(message.author) : [];
      // A guard that is a rule protects the agent's input, so it skips a message that only approves
      // a call. A guard with a model checks that too.
      const isChecked = guards.some(({ model }) => model || message.path || message.isToStaff);
      return isChecked ? { ...body, message: { ...message, isGuarded: true } } : undefined;
    }
    case "ask.answered": {
      const { unchecked, withheld } = state.shared.guards;
      const hasPassed = withheld.some(({ answer }) => answer.askId === body.askId);
      if (hasPassed || guardsFor(body.author).length === 0) return undefined;
      const cameInWords = (unchecked.at(-1)?.id ?? 0) > journal.committedSeq;
      const answer = { ...body, actedBy: journal.actedBy };
      const isResult = journal.tree?.asking.get(body.askId)?.ask?.kind === "client";
      return body.note || cameInWords || isResult ? { type: "answer.withheld", answer } : undefined;
    }
    default:
      return undefined;
  }
}
