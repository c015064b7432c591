import type { ShownAsk } from "../src/api/ask.ts";
import type { ShownMessage } from "../src/api/message.ts";
import { isAtRest } from "../src/api/status.ts";
import type { Notice, Summary } from "../src/api/task.ts";
import { type Logged, MessageLog } from "../src/conversation/log.ts";
import type { ShownEvent } from "../src/features/events.ts";
import { Feed } from "../web/feed.ts";
import { foldCards, type LiveCard } from "./cards.ts";
import type { Client } from "./client.ts";
import { type Answer, isPassing } from "./request.ts";
import { Retry } from "./timing.ts";

/** Whether the task's status, asks, holder, notice or address may differ after this event. A reply from staff ends a notice. */
const changesTask = ({ type, message }: ShownEvent): boolean =>
  /^(turn|ask|task|status|input|notify)\./.test(type) || message !== undefined;

/** Whether a notice promises a reply, as opposed to saying why there is none. */
export const isWait = ({ code }: Notice): boolean => code === "waiting" || code === "closed";

/** One chat, kept up to date by its socket. */
export class Chat {
  readonly id: string;
  readonly feed: Feed;
  task: Summary | undefined;
  cards: LiveCard[] = [];
  /** The `clientMessageId` of every message that has arrived, even if it has been removed since. */
  readonly arrived = new Set<string>();
  /** The id of the message, or of the answered ask, by which the customer last set the agent going. */
  lastAct: string | undefined;
  readonly #log = new MessageLog<ShownMessage>();
  readonly #asksSinceMessage = new Set<string>();
  readonly #client: Client;
  readonly #onChange: () => void;
  readonly #onGone: () => void;
  readonly #closing = new AbortController();
  readonly #retry = new Retry(() => this.readTask(), this.#closing.signal);
  #escalatedSeq = 0;
  #folded = 0;
  #closings = 0;
  #readings = 0;

  constructor(id: string, client: Client, onChange: () => void, onGone: () => void) {
    this.id = id;
    this.#client = client;
    this.#onChange = onChange;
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

  /** The open asks, with their values whole. The task and the socket must agree, since either may be behind. */
  get asks(): ShownAsk[] {
    return (this.task?.asks ?? []).flatMap(({ id }) => {
      const seen = this.feed.asks.get(id);
      return seen && !seen.closing ? [seen.ask] : [];
    });
  }

  get isWorking(): boolean {
    if (!this.task) return false;
    return !isAtRest(this.task.status) || this.asks.some(({ kind }) => kind === "client");
  }

  /** What the server has to tell a customer who has no answer. */
  get notice(): Notice | undefined {
    const { seq = 0, notice } = this.task ?? {};
    const last = this.messages.at(-1);
    if (typeof notice !== "object" || (last && last.seq > seq)) return undefined;
    if (this.#isAnsweredByStaff && isWait(notice)) return undefined;
    // A guard's reply is both a message and the notice of its turn.
    return notice.text === last?.message.content ? undefined : notice;
  }

  get isWaitingForStaff(): boolean {
    const { person, takeover } = this.task ?? {};
    return Boolean(person?.isAsked && !takeover && !this.#isAnsweredByStaff);
  }

  /**
   * Whether staff have the last word, and nobody has asked for a person since. The task cannot say,
   * because a reply without a takeover leaves a hand-off open.
   */
  get #isAnsweredByStaff(): boolean {
    const last = this.messages.at(-1);
    return last?.message.author === "staff" && last.seq > this.#escalatedSeq;
  }

  get canAskForPerson(): boolean {
    const { person, takeover } = this.task ?? {};
    return Boolean(person?.canAsk && !person.isAsked && !takeover);
  }

  /** Posts to one of the task's routes, in the customer's name. */
  async act(route: string, body: object = {}): Promise<Answer<unknown>> {
    const answer = await this.#client.act(`tasks/${this.id}/${route}`, body);
    this.readTask();
    return answer;
  }

  async file(id: string): Promise<Blob | undefined> {
    const got = await this.#client.request<Blob>(`tasks/${this.id}/files/${id}`, { isFile: true });
    return got.ok ? got.value : undefined;
  }

  async readTask(): Promise<Answer<Summary>> {
    const reading = ++this.#readings;
    const answer = await this.#client.request<Summary>(`tasks/${this.id}`);
    if (reading === this.#readings && !this.#closing.signal.aborted) this.#noteReading(answer);
    return answer;
  }

  close(): void {
    this.#closing.abort();
    this.feed.close();
  }

  #noteReading(answer: Answer<Summary>): void {
    if (answer.ok) {
      this.task = answer.value;
      this.#retry.reset();
    } else if (answer.status === 404) this.#onGone();
    else if (isPassing(answer)) this.#retry.later();
    // The socket would be refused for ever, so it waits until the customer tries again.
    else this.feed.close();
    this.#onChange();
  }

  async #socketToken(): Promise<string | undefined> {
    const path = `tasks/${this.id}/socket-tokens`;
    const made = await this.#client.request<{ token: string }>(path, { body: {} });
    return made.ok ? made.value.token : undefined;
  }

  #catchUp(): void {
    if (this.#closing.signal.aborted) return;
    const { events, closings } = this.feed;
    const news = events.slice(this.#folded);
    for (const event of news) this.#fold(event);
    // A socket does not say why it closed. A request does, and renews a token that has ended.
    if (closings > this.#closings || news.some(changesTask)) this.readTask();
    this.#folded = events.length;
    this.#closings = closings;
    this.#onChange();
  }

  #fold(event: ShownEvent): void {
    this.#log.fold(event);
    this.cards = foldCards(this.cards, event);
    this.#foldAct(event);
    if (event.message?.clientMessageId) this.arrived.add(event.message.clientMessageId);
    if (event.type === "task.escalated") this.#escalatedSeq = event.seq;
    if (event.type !== "message.rated") return;
    const rated = this.messages.find(({ message }) => message.id === event.messageId);
    if (rated) Object.assign(rated.message, { rating: event.rating, comment: event.comment });
  }

  #foldAct(event: ShownEvent): void {
    const entered = this.messages.findLast(({ enteredAt }) => enteredAt === event.seq);
    if (entered?.message.clientMessageId) {
      this.lastAct = entered.message.clientMessageId;
      // An ask that is open now is answered by this message, and not by a button.
      this.#asksSinceMessage.clear();
    }
    if (event.type === "ask.opened" && event.ask.kind !== "client") {
      this.#asksSinceMessage.add(event.ask.id);
    }
    if (event.type === "ask.answered" && event.by && this.#asksSinceMessage.has(event.askId)) {
      this.lastAct = this.idOfAsk(event.askId);
    }
  }

  /** An ask's own id is unique only within its task. */
  idOfAsk(askId: string): string {
    return `${this.id} ${askId}`;
  }
}
