// A fold cannot read the config, so whatever the guards must check is marked as it is appended.

import type { Config } from "../../config/schema.ts";
import type { Event, Fact } from "../../run/events.ts";
import type { Values } from "../../run/values.ts";
import { SCHEDULE } from "../../task/access.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { LIMITS } from "../../util/limits.ts";
import { guardsOf } from "./config.ts";

interface Guarded {
  isGuarded?: true;
}

declare module "../../run/events.ts" {
  interface Annotations extends Guarded {}
  interface Answer extends Guarded {}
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

export function markWords(fact: Fact, journal: Journal): Fact | undefined {
  const isGuarded = (author: string | undefined, config: Config): true | undefined =>
    (author === "user" && guardsOf(journal.state, config).length > 0) || undefined;
  if (fact.type === "input.received") {
    // An input that was held has been listed for the guards already.
    const isExempt = fact.joinedAt || fact.by.startsWith(SCHEDULE);
    return {
      ...fact,
      isGuarded: isExempt
        ? undefined
        : isGuarded(fact.author, journal.configAt(fact.configVersion)),
    };
  }
  if (fact.type === "ask.answered" && fact.note)
    return { ...fact, isGuarded: isGuarded(fact.author, journal.config) };
  if (fact.type !== "message.added" || !(fact.message.path || fact.message.isToStaff))
    return undefined;
  return {
    ...fact,
    message: { ...fact.message, isGuarded: isGuarded(fact.message.author, journal.config) },
  };
}
