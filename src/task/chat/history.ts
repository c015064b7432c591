import { contentOf } from "../../conversation/message.ts";
import type { Caller } from "../access.ts";
import type { JournalReader } from "../journal/reader.ts";
import { isAtRest } from "../status.ts";
import { logOf } from "../views/log.ts";
import { earlierMessagesOf } from "../views/messages.ts";
import { type Part, ReplyProjection } from "./projection.ts";
import { replyIdOf, replyOpenedBy } from "./reply.ts";

/** A message, under the id that it had when it was sent or streamed. */
export interface PastMessage {
  id: string;
  role: "user" | "assistant";
  parts: Part[];
}

/** Rebuilds a chat as a client that missed nothing would have it: each input, then its reply. */
export function historyOf(journal: JournalReader, caller: Caller): PastMessage[] {
  const { values } = journal;
  const log = logOf(journal);
  const standing = new Map(log.map(({ seq, message }) => [seq, message]));
  const history = earlierMessagesOf(journal).map(({ role, content }, index) =>
    plain(`earlier-${index}`, role, content),
  );

  // The reply to a message that an edit has replaced is passed over.
  let reply: { projection: ReplyProjection; parts: Part[] } | undefined;
  for (const event of journal.events()) {
    const seq = replyOpenedBy(event);
    if (seq !== undefined) {
      const message = standing.get(seq);
      reply = message && { projection: new ReplyProjection(journal, caller), parts: [] };
      if (!message || !reply) continue;
      const { clientId } = message;
      history.push(plain(clientId ?? `said-${event.seq}`, "user", contentOf(message, values)));
      history.push({
        id: replyIdOf(clientId ? seq : event.seq),
        role: "assistant",
        parts: reply.parts,
      });
    }
    reply?.parts.push(...reply.projection.partsOf(event));
  }
  if (journal.tree && isAtRest(journal.status)) reply?.parts.push(...reply.projection.pause());

  const queued = log
    .filter(({ enteredAt }) => enteredAt === undefined)
    .map(({ message }, index) =>
      plain(message.clientId ?? `queued-${index}`, "user", contentOf(message, values)),
    );
  return [...history.filter((message) => message.parts.length > 0), ...queued];
}

const plain = (id: string, role: PastMessage["role"], text: string): PastMessage => ({
  id,
  role,
  parts: [{ type: "text", id, text }],
});
