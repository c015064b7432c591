// Says which texts of a task can ground a value, and keeps an index of them. The index is a cache of the journal.
// It is brought up to date when it is used, so a task with no `grounded` tool has none.

import { filesOf, textsOf } from "../../conversation/message.ts";
import { renderText } from "../../expr/template.ts";
import type { Event } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { isObject, type Json } from "../../util/json.ts";
import { memo } from "../../util/memo.ts";
import { hasWhole, joinTexts, LiteralIndex } from "./literal-index.ts";

/** A text's origin is the `seq` of its message, or of an event that names its call. Instructions have none. */
const INSTRUCTIONS = 0;

declare module "../../task/journal/store.ts" {
  interface Meta {
    /** The last event whose texts are in the index. */
    groundsSeq: number;
  }
}

export function groundsOf(journal: Journal): (value: string) => boolean {
  const index = updatedIndex(journal);
  /** What was sent to get a text, which is nothing if a person said it. It is absent if the text does not count. */
  const sentFor = memo(16, (key): string | undefined => {
    const origin = Number(key);
    const event = origin > INSTRUCTIONS ? journal.event(origin) : undefined;
    if (event?.type !== "tool.started" && event?.type !== "tool.calledBack") {
      return journal.state.shared.refused.includes(origin) ? undefined : "";
    }
    const settings = journal.config.catalog[event.tool ?? ""];
    return settings && !settings.untrusted && event.args !== undefined
      ? flatten(journal.values.read(event.args))
      : undefined;
  });
  // A service may echo what it was sent, which makes that no truer.
  return (value) =>
    index.originsOf(value).some((origin) => !hasWhole(sentFor(String(origin)) ?? value, value));
}

function updatedIndex(journal: Journal): LiteralIndex {
  const { store, values, config } = journal;
  const index = new LiteralIndex(store.storage);
  const agents = new Set<string>();
  store.storage.transaction(() => {
    for (const event of journal.events(store.meta("groundsSeq"))) {
      const said = saidIn(event, journal);
      if (said.length > 0) index.add(flatten(said), event.seq);
      const history =
        event.type === "task.created" && event.history ? values.read(event.history) : [];
      for (const [at, { role, content }] of history.entries())
        if (role === "user") index.add(content, at - history.length);
      if (event.type === "run.started" && event.run.kind === "agent") agents.add(event.run.name);
      if (event.type === "tool.calledBack" && "result" in event)
        index.add(flatten(values.read(event.result)), event.seq);
      if (
        event.type === "tool.returned" &&
        event.verdict === "ok" &&
        !config.catalog[event.tool]?.untrusted
      ) {
        index.add(
          flatten([values.read(event.result), event.text ? values.read(event.text) : null]),
          event.call,
        );
      }
    }
    for (const name of agents) {
      const own = renderText(
        config.agents[name]?.instructions ?? "",
        journal.contextAt(journal.now()).scope,
      );
      index.add(joinTexts([config.system ?? "", own.ok ? own.value : ""]), INSTRUCTIONS);
    }
    store.setMeta("groundsSeq", journal.committedSeq);
  });
  return index;
}

/** What a person said in an event, or what the config said in a person's place. */
function saidIn(event: Event, { values, features }: Journal): Json[] {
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
      // A user's reply has a message of its own.
      return event.by
        ? [...(event.author === "user" ? [] : read(event.value)), event.note ?? null]
        : [];

    default:
      return read(...features.map((feature) => feature.saidIn?.(event)));
  }
}

const flatten = (value: Json): string => joinTexts(textsIn(value));

function* textsIn(value: Json): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* textsIn(item);
  else if (isObject(value)) yield* textsIn(Object.entries(value));
  else if (value !== null) yield String(value);
}
