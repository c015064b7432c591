import type { ShownMessage } from "../src/api/message.ts";
import type { Chat } from "./chat.ts";
import type { Client } from "./client.ts";
import { type History, seqOfLastMessage } from "./history.ts";
import type { Saved } from "./storage/saved.ts";

/** A message of the agent's or of staff's, as the page is told of it. */
export interface Reply extends Pick<ShownMessage, "id" | "author" | "name" | "at"> {
  chat: string;
  text: string;
}

type Found = { seq: number; reply: Reply };

const keyOf = ({ chat, id }: Reply): string => `${chat} ${id}`;

/** Tells the page of each new reply, and keeps the latest for the launcher to show. */
export class News {
  readonly #client: Client;
  readonly #saved: Saved;
  readonly #onChange: () => void;
  /** By chat, the `seq` up to which nothing is news. */
  readonly #told = new Map<string, number>();
  #latest: Found | undefined;

  constructor(client: Client, saved: Saved, onChange: () => void) {
    this.#client = client;
    this.#saved = saved;
    this.#onChange = onChange;
  }

  get preview(): Reply | undefined {
    if (!this.#latest) return undefined;
    const { seq, reply } = this.#latest;
    const isRead = seq <= (this.#saved.get(`seen ${reply.chat}`) ?? 0);
    return isRead || this.#saved.get("dismissed") === keyOf(reply) ? undefined : reply;
  }

  dismiss(): void {
    if (this.#latest) this.#saved.set("dismissed", keyOf(this.#latest.reply));
  }

  async look(open: Chat | undefined, history: History): Promise<void> {
    const found = [...inOtherChats(history), ...(open ? inOpenChat(open) : [])];
    // Another tab may mark a reply as seen before it arrives here, where it is news all the same.
    for (const chat of [open?.id ?? [], ...found.map(({ reply }) => reply.chat)].flat()) {
      if (!this.#told.has(chat)) this.#told.set(chat, this.#saved.get(`seen ${chat}`) ?? 0);
    }
    const fresh = found.filter(({ seq, reply }) => seq > (this.#told.get(reply.chat) ?? 0));
    if (fresh.length === 0) return;
    for (const { seq, reply } of fresh) this.#told.set(reply.chat, seq);

    // These words will be on the page with the panel closed, where somebody else may be by now.
    if (await this.#client.confirm()) return;
    for (const { reply } of fresh)
      dispatchEvent(new CustomEvent("troika:message", { detail: reply }));
    this.#latest = fresh.at(-1);
    this.#onChange();
  }
}

const inOpenChat = (chat: Chat): Found[] =>
  chat.messages
    .filter(({ message }) => message.author !== "user")
    .map(({ seq, message: { id, author, name, at, content } }) => ({
      seq,
      reply: { chat: chat.id, id, author, name, at, text: content },
    }));

const inOtherChats = ({ unread }: History): Found[] =>
  unread.toReversed().flatMap((task) => {
    const reply = task.lastMessage && { ...task.lastMessage, chat: task.id };
    return reply ? [{ seq: seqOfLastMessage(task), reply }] : [];
  });
