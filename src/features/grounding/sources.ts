// Says which texts of a task can ground a value, and keeps an index of them. The index is a cache of the journal.
// It is brought up to date when it is used, so a task with no `grounded` tool has none.

import type { Config } from "../../config/schema.ts";
import { filesOf, textsOf } from "../../conversation/message.ts";
import type { Scope } from "../../expr/expression.ts";
import { renderText } from "../../expr/template.ts";
import type { Event } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import { flatten, hasWhole } from "../../search/literals.ts";
import type { Journal } from "../../task/journal/journal.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { askOf } from "../../task/journal/reader.ts";
import type { TaskState } from "../../task/journal/state.ts";
import type { Json } from "../../util/json.ts";
import { memo } from "../../util/memo.ts";
import { LiteralIndex } from "./literal-index.ts";
import { StandingMessages } from "./messages.ts";

/**
 * Where a text came from. It is stored with a `seq`: that of its event or, for a result, of one that names its call.
 * What is `said` is no message, as instructions are not. A `write` is no source, and holds the arguments that were sent.
 * Instructions have the `seq` 0, and a client's history counts back from -1, as it does in the transcript.
 */
type Origin = "message" | "said" | "result" | "write";

declare module "../../task/journal/store.ts" {
  interface Meta {
    /** The last event whose texts are in the index. */
    groundsSeq: number;
  }
}

export function groundsOf(journal: Journal): (value: string, mayBePart?: boolean) => boolean {
  const { storage } = journal.store;
  const [index, messages] = [new LiteralIndex(storage), new StandingMessages(storage)];
  storage.transaction(() => update(index, messages, journal));

  return groundsIn({ index, messages, journal, config: journal.config, state: journal.state });
}

/** The texts of a task up to some event, and the task as it stood then. */
export interface Sources {
  index: Pick<LiteralIndex, "add" | "originsOf">;
  messages: Pick<StandingMessages, "fold" | "has">;
  journal: JournalReader;
  config: Config;
  state: TaskState;
}

export function groundsIn({
  index,
  messages,
  journal,
  config,
  state,
}: Sources): (value: string, mayBePart?: boolean) => boolean {
  /** What was sent to get a result. It is absent if the tool's results do not count. */
  const sentFor = memo(16, (seq): string | undefined => {
    const event = journal.event(Number(seq));
    if (event?.type !== "tool.started" && event?.type !== "tool.calledBack") return undefined;
    const tool = event.tool ? config.catalog[event.tool] : undefined;
    return tool && !tool.untrusted && event.args !== undefined
      ? flatten(journal.values.read(event.args))
      : undefined;
  });

  return (value, mayBePart = false) => {
    // A service may give back what it was sent, at once or from a draft that was saved. That makes it no truer.
    let wasWritten = false;
    let wasSaid = false;
    for (const found of index.originsOf(value, mayBePart)) {
      const [origin, seq] = found.split(" ") as [Origin, string];
      if (origin === "write") {
        wasWritten ||= !wasSaid;
      } else if (origin === "result") {
        const sent = wasWritten ? undefined : sentFor(seq);
        if (sent !== undefined && !hasWhole(sent, value, mayBePart)) return true;
      } else if (
        !state.shared.refused.includes(Number(seq)) &&
        !isFormerUsers(Number(seq), state, journal)
      ) {
        if (origin === "said" || messages.has(Number(seq))) return true;
        // It has been edited away, but the model did not make it up, so a result may yet confirm it.
        wasSaid = true;
      }
    }
    return false;
  };
}

/** Whether a text is the word of somebody who had the task before its present user. */
function isFormerUsers(seq: number, { userSince }: TaskState, journal: JournalReader): boolean {
  if (userSince === undefined || seq === 0 || seq > userSince) return false;
  const event = journal.event(seq);
  const author = event?.message?.author ?? (event && "author" in event ? event.author : undefined);
  return author !== "staff";
}

function update(index: LiteralIndex, messages: StandingMessages, journal: Journal): void {
  const { store, config, state } = journal;
  const { scope } = journal.contextAt(journal.now());
  addSources(
    journal.events(store.meta("groundsSeq")),
    { index, messages, journal, config, state },
    scope,
  );
  store.setMeta("groundsSeq", journal.committedSeq);
}

export function addSources(
  events: Iterable<Event>,
  { index, messages, journal, config }: Sources,
  scope: Scope,
): void {
  const { values } = journal;
  const add = (origin: Origin, seq: number, value: Json): void =>
    index.add(flatten(value), `${origin} ${seq}`);
  const instructions = new Set<string | undefined>();

  for (const event of events) {
    const { seq } = event;
    messages.fold(event);
    const said = saidIn(event, journal);
    if (said.length > 0) add(event.message ? "message" : "said", seq, said);

    if (event.type === "task.created" && event.history) {
      const history = values.read(event.history);
      for (const [at, { role, content }] of history.entries())
        if (role === "user") add("said", at - history.length, content);
    } else if (event.type === "run.started" && event.run.kind === "agent") {
      instructions.add(config.agents[event.run.name]?.instructions);
    } else if (event.type === "tool.started") {
      if (config.groups[event.tool]) instructions.add(config.groups[event.tool]?.instructions);
      if (event.effect !== "read") add("write", seq, values.read(event.args));
    } else if (event.type === "tool.calledBack" && "result" in event) {
      add("result", seq, values.read(event.result));
    } else if (
      event.type === "tool.returned" &&
      event.verdict === "ok" &&
      !config.catalog[event.tool]?.untrusted
    ) {
      add("result", event.call, [
        values.read(event.result),
        event.text ? values.read(event.text) : null,
      ]);
    }
  }
  if (config.system && instructions.size > 0) add("said", 0, config.system);
  for (const template of instructions) {
    const text = template ? renderText(template, scope) : undefined;
    if (text?.ok) add("said", 0, text.value);
  }
}

/** What a person said in an event, or what the config said in a person's place. */
function saidIn(event: Event, journal: JournalReader): Json[] {
  const { values, features } = journal;
  const read = (...refs: (Ref<unknown> | undefined)[]): Json[] =>
    refs.flatMap((ref) => (ref === undefined ? [] : [values.read(ref) as Json]));
  const { message } = event;
  if (message && message.author !== "agent" && !message.note) {
    return read(...textsOf(message), ...filesOf(message).map(({ text }) => text));
  }
  switch (event.type) {
    case "input.received":
      return event.author === "agent" ? read(event.input) : [];
    case "ask.answered":
      // A user's reply has a message of its own, and what their browser gives is nobody's word.
      return event.by && askOf(event.askId, journal)?.kind !== "client"
        ? [...(event.author === "user" ? [] : read(event.value)), event.note ?? null]
        : [];

    default:
      return read(...features.map((feature) => feature.saidIn?.(event)));
  }
}
