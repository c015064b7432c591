import type { Summary } from "../src/api/task.ts";
import type { Client } from "./client.ts";
import type { Saved, Unsent } from "./saved.ts";

const RETRY_MS = { first: 1000, longest: 15_000 };

interface Listener {
  onTaken(message: Unsent): void;
  /** The deployment will never take it. */
  onRefused(message: Unsent, status: number): void;
  onChange(): void;
}

/** Sends the customer's messages in order, each until it is taken, through reloads and outages. */
export class Outbox {
  /** How often in a row the first message has failed to get through. */
  failures = 0;
  readonly #agent: string;
  readonly #client: Client;
  readonly #saved: Saved;
  readonly #listener: Listener;
  #isSending = false;
  #isStopped = false;
  /** The message that has just been written, until the first try to send anything has ended. */
  #latest: Unsent | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(agent: string, client: Client, saved: Saved, listener: Listener) {
    this.#agent = agent;
    this.#client = client;
    this.#saved = saved;
    this.#listener = listener;
  }

  get unsent(): Unsent[] {
    return this.#saved.value.unsent ?? [];
  }

  add(message: Omit<Unsent, "once">): void {
    const once = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.#latest = { ...message, once };
    this.#saved.set({ unsent: [...this.unsent, this.#latest], draft: undefined });
    this.flush();
  }

  /** Sends no more. Takes out and returns a message that has only just been written. */
  stop(): Unsent | undefined {
    this.#isStopped = true;
    const latest = this.#latest;
    if (latest) this.#saved.set({ unsent: this.unsent.filter(({ once }) => once !== latest.once) });
    return latest;
  }

  async flush(): Promise<void> {
    const [message] = this.unsent;
    if (!message || this.#isSending || this.#isStopped) return;
    clearTimeout(this.#timer);
    this.#isSending = true;
    const { chat, once, text: input, files } = message;
    const answer = await (chat
      ? this.#client.json<Summary>(`tasks/${chat}/messages`, { input, files }, once)
      : this.#client.json<Summary>("tasks", { agent: this.#agent, input, files }, once));
    this.#isSending = false;
    this.#latest = undefined;
    // A visitor whose token ended on the way is a new one now, and their message begins a new chat.
    if (!answer.ok && this.unsent[0]?.once === once && this.unsent[0].chat !== chat)
      return this.flush();

    if (!answer.ok && (answer.status === 0 || answer.status === 429 || answer.status >= 500)) {
      const waitMs = Math.min(RETRY_MS.first * 2 ** this.failures++, RETRY_MS.longest);
      this.#timer = setTimeout(() => this.flush(), waitMs);
      return this.#listener.onChange();
    }
    this.failures = 0;
    const rest = this.unsent.filter((each) => each.once !== once);
    const begun = answer.ok && !chat ? answer.value.id : undefined;
    if (answer.ok) this.#listener.onTaken({ ...message, chat: answer.value.id });
    else if (rest.length < this.unsent.length) this.#listener.onRefused(message, answer.status);
    this.#saved.set({
      unsent: rest.map((each) => ({ ...each, chat: each.chat ?? begun })),
      chat: this.#saved.value.chat ?? begun,
    });
    return this.flush();
  }
}
