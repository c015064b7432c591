import type { Summary } from "../src/api/task.ts";
import type { Client } from "./client.ts";
import { CONTEXT_WAIT_MS, contextOf } from "./context.ts";
import type { Written } from "./draft.ts";
import { type Answer, type Failure, isPassing, type Problem, report } from "./request.ts";
import type { Settings } from "./settings.ts";
import { deleteFile, loadFile } from "./storage/database.ts";
import { randomId, type Saved, type Unsent } from "./storage/saved.ts";
import { Retry } from "./timing.ts";

/** A message is left to the tab that wrote it for this long. After that, the tab may have been closed. */
const HEAD_START_MS = CONTEXT_WAIT_MS + 3000;

interface Listener {
  onBegun(chat: string): void;
  /** The deployment will never take it. */
  onRefused(message: Unsent, failure: Failure): void;
  onChatGone(chat: string): void;
  onChange(): void;
}

/** Sends the customer's messages in order, each until it is taken, through reloads and outages. */
export class Outbox {
  readonly #settings: Settings;
  readonly #client: Client;
  readonly #saved: Saved;
  readonly #listener: Listener;
  readonly #retry: Retry;
  /** The messages that were written here since the page last confirmed who the customer is. */
  readonly #unconfirmed = new Set<string>();
  #failure: { id: string; problem: Problem } | undefined;
  #isSending = false;

  constructor(settings: Settings, client: Client, saved: Saved, listener: Listener) {
    this.#settings = settings;
    this.#client = client;
    this.#saved = saved;
    this.#listener = listener;
    this.#retry = new Retry(() => this.flush(), client.signal);
  }

  /** Why messages are waiting. It no longer holds once another tab has got the first one through. */
  get problem(): Problem | undefined {
    return this.#failure?.id === this.#next?.id ? this.#failure?.problem : undefined;
  }

  get #next(): Unsent | undefined {
    return this.#saved.unsent.find(({ isTaken }) => !isTaken);
  }

  /** Returns the message's id. */
  add({ text, files }: Written, chat: string | undefined): string {
    const id = randomId();
    const writtenAt = Math.max(Date.now(), (this.#saved.unsent.at(-1)?.writtenAt ?? 0) + 1);
    this.#saved.set(`unsent ${id}`, { id, writtenAt, chat, text, files });
    this.#unconfirmed.add(id);
    contextOf(this.#settings).then((context) => {
      if (this.#saved.get(`unsent ${id}`)?.extras) return;
      this.#change(id, { extras: { clientMessageId: id, context } });
      this.flush();
    });
    return id;
  }

  remove({ id, files }: Unsent): void {
    this.#saved.set(`unsent ${id}`, undefined);
    files.forEach(deleteFile);
  }

  /** Makes the waiting messages of a chat that is gone begin a new one. */
  startOver(gone: string): void {
    for (const { id, chat, isTaken } of this.#saved.unsent) {
      if (chat === gone && !isTaken) this.#change(id, { chat: undefined });
    }
  }

  /** Takes out the messages that somebody other than this customer may have written. */
  takeUnconfirmed(): Unsent[] {
    return [...this.#unconfirmed].flatMap((id) => this.#saved.take(`unsent ${id}`) ?? []);
  }

  /** Sends what another tab has written, unless that tab does so first. */
  standBy(): void {
    if (this.#next && !this.#isSending) this.#retry.later(HEAD_START_MS);
  }

  async flush(): Promise<void> {
    const message = this.#next;
    if (this.#isSending || this.#saved.get("claim") || this.#client.signal.aborted) return;
    if (!message) return this.#retry.reset();
    if (!message.extras) return this.#awaitExtras(message);

    this.#retry.cancel();
    this.#isSending = true;
    const answer = await this.#send(message);
    this.#isSending = false;
    if (this.#client.signal.aborted) return;
    if (!answer.ok && isPassing(answer) && this.#next?.id === message.id) {
      this.#failure = { id: message.id, problem: answer.problem };
      this.#retry.later(answer.retryAfterMs);
      return this.#listener.onChange();
    }
    this.#retry.reset();
    this.#conclude(message, answer);
    return this.flush();
  }

  /** The page that wrote it is still asking for the context, or else was left before it had any. */
  #awaitExtras({ id, writtenAt }: Unsent): void {
    if (Math.abs(Date.now() - writtenAt) < HEAD_START_MS) {
      this.#retry.later();
    } else {
      this.#change(id, { extras: { clientMessageId: id } });
      this.flush();
    }
  }

  async #send({ id, chat, text, files, extras }: Unsent): Promise<Answer<Summary>> {
    const contents = await Promise.all(files.map(loadFile));
    const written = [...this.#unconfirmed];
    const doubt = await this.#client.confirm();
    if (doubt) return doubt;
    for (const each of written) this.#unconfirmed.delete(each);

    const lost = files.filter((_, index) => !contents[index]).map(({ name }) => name);
    if (lost.length > 0) return { ok: false, problem: "fileLost", subject: lost.join(", ") };
    const message = { input: text, files: contents, ...extras };
    const body = chat ? message : { agent: this.#settings.agent, ...message };
    const path = chat ? `tasks/${chat}/messages` : "tasks";
    return this.#client.request(path, { body, idempotencyKey: id });
  }

  #conclude(sent: Unsent, answer: Answer<Summary>): void {
    const { id, chat } = sent;
    const now = this.#saved.get(`unsent ${id}`);
    if (answer.ok) {
      if (!chat && now && !now.isTaken) this.#begin(id, answer.value.id);
      else this.#change(id, { isTaken: true });
      return;
    }
    // Another tab has dealt with it, or it is now for another chat.
    if (!now || now.isTaken || now.chat !== chat) return;
    if (chat && answer.status === 404) {
      this.#listener.onChatGone(chat);
      return;
    }
    if (answer.detail) report("A message was refused.", answer.detail);
    this.#saved.set(`unsent ${id}`, undefined);
    this.#listener.onRefused(now, answer);
  }

  /** Other tabs see each write as it is made, and must never find a later message beginning a chat too. */
  #begin(first: string, chat: string): void {
    for (const message of this.#saved.unsent) {
      if (!message.chat && message.id !== first) this.#change(message.id, { chat });
    }
    this.#listener.onBegun(chat);
    this.#change(first, { chat, isTaken: true });
  }

  #change(id: string, change: Partial<Unsent>): void {
    const message = this.#saved.get(`unsent ${id}`);
    if (message) this.#saved.set(`unsent ${id}`, { ...message, ...change });
  }
}
