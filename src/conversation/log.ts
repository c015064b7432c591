import type { Message } from "./message.ts";

/**
 * What an event does to the log of messages. Any event may carry these fields, and they are the only
 * way in which the log changes. A message is known by the `seq` of the event that added it.
 */
export interface LogChange<Added = Message> {
  /** Adds this message. */
  message?: Added;
  /** Removes the queued messages from this `seq` on, as an edit or a cancel does. */
  dropsFrom?: number;
  /**
   * Removes every message that entered the conversation from this `seq` on, as an edit or a
   * regenerate does. Notes stay.
   */
  cutsFrom?: number;
  /**
   * The input message with this `seq` leaves the queue, and enters the conversation at this event.
   */
  takesMessage?: number;
}

declare module "../run/events.ts" {
  interface Annotations extends LogChange {}
  interface EventMap {
    "message.added": { message: Message };
  }
}

export interface Logged<Added> {
  seq: number;
  message: Added;
  turn: number;
  /**
   * The `seq` at which it entered the conversation, which is absent while it is queued. An input that
   * was queued enters after replies that were said later, so an edit goes by this and not by `seq`.
   */
  enteredAt: number | undefined;
}

/** The messages that no edit or cancel has removed, in the order in which they were said. */
export class MessageLog<Added extends { queued?: boolean; note?: boolean }> {
  /** The messages that an edit or a cancel has removed. They are still stored, and so can be exported. */
  readonly removed: Logged<Added>[] = [];
  #entries: Logged<Added>[] = [];

  get entries(): readonly Logged<Added>[] {
    return this.#entries;
  }

  fold(event: LogChange<Added> & { seq: number; turn: number }): void {
    const { seq, turn, message, dropsFrom, cutsFrom, takesMessage } = event;
    if (dropsFrom !== undefined) {
      this.#remove((each) => each.enteredAt === undefined && each.seq >= dropsFrom);
    }
    if (cutsFrom !== undefined) {
      const isSpared = (each: Logged<Added>): boolean =>
        each.seq === takesMessage || Boolean(each.message.note);
      this.#remove((each) => (each.enteredAt ?? 0) >= cutsFrom && !isSpared(each));
    }
    if (takesMessage !== undefined) {
      const taken = this.#entries.findLast((each) => each.seq === takesMessage);
      if (taken) Object.assign(taken, { turn, enteredAt: seq });
    }
    if (message) {
      this.#entries.push({ seq, turn, message, enteredAt: message.queued ? undefined : seq });
    }
  }

  #remove(isGone: (entry: Logged<Added>) => boolean): void {
    for (const entry of this.#entries.filter(isGone)) this.removed.push(entry);
    this.#entries = this.#entries.filter((each) => !isGone(each));
  }
}
