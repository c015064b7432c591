import type { ShownMessage } from "../src/api/message.ts";
import { textOfNotice } from "../src/api/notices.ts";
import type { Summary } from "../src/api/task.ts";
import { type Logged, MessageLog } from "../src/conversation/log.ts";
import type { ShownEvent } from "../src/features/events.ts";
import { Feed } from "../web/feed.ts";
import type { Client } from "./client.ts";

export type Card = NonNullable<ShownMessage["cards"]>[number];

/** Whether the task's status, asks, holder or notice may differ after this event. A reply from staff ends a notice. */
const changesTask = ({ type, message }: ShownEvent): boolean =>
  /^(turn|ask|task|status|input)\./.test(type) || message !== undefined;

/** One chat, kept up to date by its socket. */
export class Chat {
  readonly id: string;
  readonly feed: Feed;
  task: Summary | undefined;
  /** The cards of calls that have ended since the last reply. The next reply will carry them. */
  cards: Card[] = [];
  readonly #log = new MessageLog<ShownMessage>();
  readonly #client: Client;
  readonly #changed: () => void;
  readonly #onGone: () => void;
  #folded = 0;
  #closings = 0;
  #readings = 0;

  constructor(id: string, client: Client, changed: () => void, onGone: () => void) {
    this.id = id;
    this.#client = client;
    this.#changed = changed;
    this.#onGone = onGone;
    this.feed = new Feed(
      client.urlOf(`tasks/${id}`),
      () => this.#socketToken(),
      () => this.#catchUp(),
    );
  }

  get messages(): readonly Logged<ShownMessage>[] {
    return this.#log.entries;
  }

  get isWorking(): boolean {
    return this.task?.status === "running" || this.task?.status === "queued";
  }

  /** What the server has to tell a customer who has no answer. */
  get notice(): string | undefined {
    const { seq = 0 } = this.task ?? {};
    const notice = textOfNotice(this.task?.notice);
    const last = this.messages.at(-1);
    const isOutdated = last && last.seq > seq;
    // A guard's reply is both a message and the notice of its turn.
    return isOutdated || notice === last?.message.content ? undefined : notice;
  }

  /** Posts to one of the task's routes, and returns whether that was taken. */
  async post(route: string, body: object = {}): Promise<boolean> {
    const { ok } = await this.#client.json(`tasks/${this.id}/${route}`, body);
    this.#readTask();
    return ok;
  }

  async file(id: string): Promise<Blob | undefined> {
    const response = await this.#client.open(`tasks/${this.id}/files/${id}`);
    return response?.ok ? response.blob().catch(() => undefined) : undefined;
  }

  async #socketToken(): Promise<string | undefined> {
    const made = await this.#client.json<{ token: string }>(`tasks/${this.id}/socket-tokens`, {});
    return made.ok ? made.value.token : undefined;
  }

  #catchUp(): void {
    const { events, closings } = this.feed;
    const news = events.slice(this.#folded);
    for (const event of news) this.#fold(event);
    // A socket does not say why it closed. A request does, and renews a token that has ended.
    if (closings > this.#closings || news.some(changesTask)) {
      this.#readTask();
    }
    this.#folded = events.length;
    this.#closings = closings;
    this.#changed();
  }

  #fold(event: ShownEvent): void {
    this.#log.fold(event);
    if (event.type === "tool.finished" && event.card)
      this.cards.push({ tool: event.tool, data: event.card });
    if (event.type === "turn.started" || event.message?.cards) this.cards = [];
    if (event.type !== "message.rated") return;
    const rated = this.messages.find(({ message }) => message.id === event.messageId);
    if (rated) Object.assign(rated.message, { rating: event.rating, comment: event.comment });
  }

  async #readTask(): Promise<void> {
    const reading = ++this.#readings;
    const answer = await this.#client.json<Summary>(`tasks/${this.id}`);
    if (reading < this.#readings) return;
    if (answer.ok) this.task = answer.value;
    else if (answer.status === 404) this.#onGone();
    this.#changed();
  }
}
