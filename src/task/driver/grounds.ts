// Says which texts of a task can ground a value, and keeps an index of them. The index is a cache of the journal.
// It is brought up to date when it is used, so a task with no `grounded` tool has none.

import { contentOf, filesOf } from "../../conversation/message.ts";
import { renderText } from "../../expr/template.ts";
import type { Event } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import { hasWhole, joinTexts, LiteralIndex } from "../../search/literal-index.ts";
import { isObject, type Json } from "../../util/json.ts";
import { memo } from "../../util/memo.ts";
import type { Journal } from "../journal/journal.ts";

/** The origin of what people said, and of instructions. That of a result is the `seq` of an event that names its call. */
const SAID = 0;

export function groundsOf(journal: Journal): (value: string) => boolean {
  const index = updatedIndex(journal);
  const callAt = memo(16, (seq) => {
    const { tool = "", args } = journal.event(Number(seq)) as { tool?: string; args?: Ref };
    const settings = journal.config.catalog[tool];
    return settings && !settings.untrusted && args !== undefined
      ? { sent: flatten(journal.values.read(args)) }
      : undefined;
  });
  // A service may echo what it was sent, which makes that no truer.
  const counts = (origin: number, value: string): boolean => {
    const call = origin === SAID ? { sent: "" } : callAt(String(origin));
    return call !== undefined && !hasWhole(call.sent, value);
  };
  return (value) => index.originsOf(value).some((origin) => counts(origin, value));
}

function updatedIndex(journal: Journal): LiteralIndex {
  const { store, values, config } = journal;
  const index = new LiteralIndex(store.storage);
  const agents = new Set<string>();
  store.storage.transaction(() => {
    for (const event of journal.events(store.meta("groundsSeq"))) {
      const said = saidIn(event, journal);
      if (said.length > 0) index.add(flatten(said), SAID);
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
      index.add(joinTexts([config.system ?? "", own.ok ? own.value : ""]), SAID);
    }
    store.setMeta("groundsSeq", journal.committedSeq);
  });
  return index;
}

/** What a person said in an event, or what the config said in a person's place. */
function saidIn(event: Event, { values }: Journal): Json[] {
  const read = (...refs: (Ref | undefined)[]): Json[] =>
    refs.flatMap((ref) => (ref === undefined ? [] : [values.read(ref)]));
  const { message } = event;
  if (message && message.author !== "agent" && !message.note) {
    return [contentOf(message, values), ...read(...filesOf(message).map(({ text }) => text))];
  }
  switch (event.type) {
    case "task.created":
      return (event.history ? values.read(event.history) : []).flatMap(({ role, content }) =>
        role === "user" ? content : [],
      );
    case "input.received":
      return read(event.input);
    case "ask.answered":
      return event.by ? [...read(event.value), event.note ?? null] : [];
    case "task.released":
      return read(event.note);
    case "memory.finished":
      return read(event.grounds);
    default:
      return [];
  }
}

const flatten = (value: Json): string => joinTexts(textsIn(value));

function* textsIn(value: Json): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* textsIn(item);
  else if (isObject(value)) yield* textsIn(Object.entries(value));
  else if (value !== null) yield String(value);
}
