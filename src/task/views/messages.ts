import type { Reply } from "../../harness/model/prompt.ts";
import type { Event } from "../../run/events.ts";
import type { Ref, Values } from "../../run/values.ts";
import { textOf } from "../../util/text.ts";
import type { JournalReader } from "../journal/reader.ts";
import type { ChatMessage } from "../journal/state.ts";
import { endsTurn } from "../journal/timeline.ts";
import { shownText } from "./events.ts";

/** Turns events, given in order, into what was said between the user and the assistant. */
export function listener(values: Pick<Values, "read">): (event: Event) => ChatMessage | undefined {
  const theirQuestions = new Set<string>();
  let streamed: string | undefined;
  const user = (said: Ref): ChatMessage => ({ role: "user", content: textOf(values.read(said)) });
  const assistant = (content: string): ChatMessage => ({ role: "assistant", content });

  return (event) => {
    if (event.type === "turn.started") {
      streamed = undefined;
      return user(event.input);
    }
    if (event.type === "ask.opened" && event.ask.for === "user" && event.ask.kind === "question") {
      theirQuestions.add(event.ask.id);
      return assistant(event.ask.message);
    }
    if (event.type === "ask.answered") {
      const said = event.said ?? (theirQuestions.has(event.askId) ? event.value : undefined);
      return said === undefined ? undefined : user(said);
    }
    if (endsTurn(event)) {
      const output = event.status === "done" ? values.read(event.output) : null;
      return output === null || textOf(output) === streamed ? undefined : assistant(textOf(output));
    }
    const text = shownText(event, values);
    if (text && event.type === "model.finished" && event.reply) {
      streamed = (values.read(event.reply) as Reply).text;
    }
    return text ? assistant(text) : undefined;
  };
}

/** The conversation as its user saw it, less any turns that an edit has replaced. */
export function messagesOf(journal: JournalReader): ChatMessage[] {
  const { values, state } = journal;
  const hear = listener(values);
  let said: { turn: number; message: ChatMessage }[] = [];
  for (const event of journal.events()) {
    if (event.type === "task.created" && event.history) {
      said = (values.read(event.history) as ChatMessage[]).map((message) => ({ turn: 0, message }));
    }
    const replaced = event.type === "turn.started" && event.replaces;
    if (replaced) said = said.filter(({ turn }) => turn < replaced);
    const message = hear(event);
    if (message) said.push({ turn: event.turn, message });
  }
  const queued = state.queue.map(
    ({ input }): ChatMessage => ({ role: "user", content: textOf(values.read(input)) }),
  );
  return [...said.map(({ message }) => message), ...queued];
}
