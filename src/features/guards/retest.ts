import type { Config } from "../../config/schema.ts";
import { contextOf, filesOf, textsOf } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import { NOTHING } from "../../run/values.ts";
import { SCHEDULE } from "../../task/access.ts";
import type { Retest } from "../../task/hooks.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { type Guard, guardsOf } from "./config.ts";
import { keepsTo, textsToJudge } from "./run.ts";
import type { Unchecked } from "./state.ts";

/** Tries the guards that are rules. A message that a model refused is taken to be refused again. */
export function retestGuards(journal: JournalReader, config: Config): Retest {
  return {
    see(event, task) {
      const said = saidBy(event);
      if (!said) return undefined;
      const { state, values } = task;
      const input = event.type === "input.received" ? event : undefined;
      const own = task.context(config, event.at);
      const user = input && {
        id: state.user,
        claims: input.claims ? values.read(input.claims) : own.user.claims,
        permissions: input.permissions === "all" ? config.permissions : input.permissions,
      };
      const scope = user ? { ...own.scope, user, now: new Date(event.at) } : own.scope;
      const breachIn = (rules: Config): Guard | undefined =>
        guardsOf(state, rules).find(
          ({ rule }) =>
            rule && !textsToJudge(said, values).every((text) => keepsTo(rule, text, { scope })),
        );

      const pinned = journal.configAt(input?.configVersion ?? state.current?.configVersion ?? "");
      // A message that was dropped from the queue was never judged, and counts as its own config would have had it.
      const wasByRule = Boolean(breachIn(pinned));
      const wasRefused = wasByRule || journal.state.shared.refused.includes(said.id);
      const wasByModel = wasRefused && !wasByRule;
      const breach =
        breachIn(config) ??
        (wasByModel ? guardsOf(state, config).find(({ model }) => model) : undefined);
      return { seq: said.id, wasRefused, refusal: breach && `A guard replies: ${breach.reply}` };
    },
  };
}

/** What rules check is a user's input, or their answer in words. */
function saidBy(event: Event): Pick<Unchecked, "id" | "words" | "files" | "context"> | undefined {
  const { message } = event;
  if (
    event.type === "input.received" &&
    event.author === "user" &&
    !event.joinedAt &&
    !event.by.startsWith(SCHEDULE)
  )
    return { id: event.messageSeq, words: event.input, files: event.files, context: event.context };
  if (message?.author !== "user" || !message.answers || !(message.path || message.isToStaff))
    return undefined;
  return {
    id: event.seq,
    words: textsOf(message)[0] ?? NOTHING,
    files: filesOf(message),
    context: contextOf(message),
  };
}
