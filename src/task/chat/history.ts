import { NOTHING, type Ref } from "../../run/values.ts";
import { textOf } from "../../util/text.ts";
import type { Caller } from "../access.ts";
import type { JournalReader } from "../journal/reader.ts";
import type { ChatMessage } from "../journal/state.ts";
import { isAtRest } from "../status.ts";
import { type Part, ReplyProjection } from "./projection.ts";
import { opensReply, replyIdOf } from "./reply.ts";

/** A message, under the id that it had when it was sent or streamed. */
export interface PastMessage {
  id: string;
  role: "user" | "assistant";
  parts: Part[];
}

/** A chat as its client would have it, had it heard everything. Turns that were replaced are left out. */
export function historyOf(journal: JournalReader, caller: Caller): PastMessage[] {
  const { values, state } = journal;
  const saying = (id: string, said: Ref): PastMessage =>
    plain(id, "user", textOf(values.read(said)));
  const arrivals = new Map<string | undefined, number>();
  let history: { turn: number; message: PastMessage }[] = [];
  let projection = new ReplyProjection(journal, caller);
  let parts: Part[] = [];

  for (const event of journal.events()) {
    const { seq, turn } = event;
    if (event.type === "task.created" && event.history) {
      history = (values.read(event.history) as ChatMessage[]).map(({ role, content }, index) => ({
        turn,
        message: plain(`earlier-${index}`, role, content),
      }));
    }
    if (event.type === "input.received" && event.messageId) arrivals.set(event.messageId, seq);
    if (opensReply(event)) {
      const { messageId } = event;
      const isTurn = event.type === "turn.started";
      const replaced = isTurn && event.replaces;
      if (replaced) history = history.filter((each) => each.turn < replaced);
      const replyId = replyIdOf((isTurn && arrivals.get(messageId)) || seq);
      projection = new ReplyProjection(journal, caller);
      parts = [];
      history.push(
        {
          turn,
          message: saying(
            messageId ?? `said-${seq}`,
            isTurn ? event.input : (event.said ?? NOTHING),
          ),
        },
        { turn, message: { id: replyId, role: "assistant", parts } },
      );
    }
    parts.push(...projection.tell(event));
  }
  if (journal.tree && isAtRest(journal.status)) parts.push(...projection.pause());

  return [
    ...history.map(({ message }) => message).filter((message) => message.parts.length > 0),
    ...state.queue.map(({ messageId, input }, index) =>
      saying(messageId ?? `queued-${index}`, input),
    ),
  ];
}

const plain = (id: string, role: PastMessage["role"], text: string): PastMessage => ({
  id,
  role,
  parts: [{ type: "text", id, text }],
});
