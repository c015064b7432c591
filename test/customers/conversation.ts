import { FOLLOW_UP } from "./marks.ts";
import type { Customer } from "./people.ts";

/** Something that a person asked of a task, and that the API did not refuse. */
export interface Act {
  kind: string;
  by: "user" | "staff" | "stranger";
  /** The task had this many events before the request, so whatever it caused has a higher `seq`. */
  seenBefore: number;
  /** The request had taken effect by this `seq`. */
  seenAfter: number;
  /** The API confirmed it. Otherwise it answered with an error that leaves the effect unknown. */
  isCertain: boolean;
  [detail: string]: unknown;
}

/** What is known of one task: its events as staff get them, and what people did to it. */
export class Conversation {
  readonly id: string;
  readonly agent: string;
  readonly chat: string | undefined;
  readonly channel: "mail" | "desk" | undefined;
  readonly forkedFrom: string | undefined;
  readonly createdAt: number;
  customer: Customer;
  readonly events = [];
  readonly acts: Act[] = [];
  /** This is the time at which the API was first seen to have no such task. */
  goneAt: number | undefined;

  constructor({ id, agent, chat, channel, forkedFrom, createdAt }, customer: Customer) {
    this.id = id;
    this.agent = agent;
    this.chat = chat;
    this.channel = channel;
    this.forkedFrom = forkedFrom;
    this.createdAt = Date.parse(createdAt);
    this.customer = customer;
  }

  get seq(): number {
    return this.events.at(-1)?.seq ?? 0;
  }

  /** It is gone, and nobody deleted it. */
  get hasExpired(): boolean {
    return this.goneAt !== undefined && this.actsOf("delete", "erase").length === 0;
  }

  get claimedSeq(): number | undefined {
    return this.eventsOf("task.claimed")[0]?.seq;
  }

  get isTakenOver(): boolean {
    return this.wasTakenOverAt(Infinity);
  }

  /** The `ask.opened` events of the asks that no later event has closed. */
  get openAsks() {
    return this.eventsOf("ask.opened").filter(({ ask }) => !this.closingOf(ask.id));
  }

  get usersMessages() {
    return this.eventsOf("message.added").filter(
      ({ message }) => message.author === "user" && !message.note,
    );
  }

  get staffReplies() {
    return this.eventsOf("message.added").filter(
      ({ message }) => message.author === "staff" && message.role === "assistant" && !message.note,
    );
  }

  eventsOf(...types: string[]) {
    return this.events.filter(({ type }) => types.includes(type));
  }

  actsOf(...kinds: string[]): Act[] {
    return this.acts.filter(({ kind }) => kinds.includes(kind));
  }

  closingOf(id: string) {
    return this.eventsOf("ask.answered", "ask.closed").find(({ askId }) => askId === id);
  }

  wasTakenOverAt(seq: number): boolean {
    const changes = this.eventsOf("task.takenOver", "task.released");
    return changes.findLast((event) => event.seq < seq)?.type === "task.takenOver";
  }

  isFollowUp = ({ input }): boolean => input.includes(FOLLOW_UP);
}
