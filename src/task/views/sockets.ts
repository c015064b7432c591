import { Buffer } from "node:buffer";
import { LIMITS } from "../../util/limits.ts";
import type { Caller } from "../access.ts";
import { mayOpen } from "../journal/state.ts";
import { Cursor, frameOf, type Live } from "./feed.ts";

/** What a socket must remember while its object hibernates. */
export interface Subscription extends Pick<Caller, "role" | "expiresAt"> {
  /** The last event that it has been sent, or has passed over. */
  seq: number;
  /** Its caller and the holder of its token. If either is blocked or revoked, it is closed. */
  users: string[];
}

/** A WebSocket that the platform holds open for a task. */
export interface Socket {
  subscription: Subscription;
  /** Stores a changed `subscription` with the platform. */
  save(): void;
  send(text: string): void;
  close(code: number, reason: string): void;
}

/** The codes echo HTTP's, in the range that WebSockets leave to applications. */
const CLOSINGS = {
  expired: [4401, "The token has expired."],
  revoked: [4401, "The token has been revoked."],
  blocked: [4403, "The user is blocked."],
  deleted: [4404, "The task was deleted."],
  passedOn: [4404, "The task has passed to another user."],
  behind: [4413, "There is more. Connect again after the last seq."],
} as const;

/** Sends a task's events to its sockets. It holds no timer, so the object can hibernate between them. */
export class Sockets {
  readonly #open: () => Socket[];
  /**
   * Cursors are lost in hibernation. That is safe, since the object never hibernates while a call
   * streams.
   */
  readonly #cursors = new WeakMap<Socket, Cursor>();

  constructor(open: () => Socket[]) {
    this.#open = open;
  }

  get count(): number {
    return this.#open().length;
  }

  /** When the first of their tokens ends. */
  get expiresAt(): number {
    return Math.min(...this.#open().map(({ subscription }) => subscription.expiresAt ?? Infinity));
  }

  /**
   * Sends each socket all that is new to it. The platform holds the frames back until the events
   * are durable.
   */
  flush(live: Live): void {
    if (live.journal.isClosed) return;
    this.closeExpired(live.journal.now());
    for (const socket of this.#open()) this.#flushOne(socket, live);
  }

  closeExpired(now: number): void {
    for (const socket of this.#open()) {
      if ((socket.subscription.expiresAt ?? Infinity) <= now) socket.close(...CLOSINGS.expired);
    }
  }

  closeAllOf(user: string, why: "revoked" | "blocked"): void {
    for (const socket of this.#open()) {
      const [code, reason] = CLOSINGS[why];
      if (socket.subscription.users.includes(user)) socket.close(code, reason);
    }
  }

  closeAsDeleted(): void {
    for (const socket of this.#open()) socket.close(...CLOSINGS.deleted);
  }

  #flushOne(socket: Socket, live: Live): void {
    const { journal } = live;
    const { subscription } = socket;
    if (!subscription.users.some((id) => mayOpen({ id, role: subscription.role }, journal.state))) {
      socket.close(...CLOSINGS.passedOn);
      return;
    }
    const cursor = this.#cursors.get(socket) ?? new Cursor(subscription.seq, journal.committedSeq);
    this.#cursors.set(socket, cursor);
    // A socket has no back-pressure, so it is closed after one page, and its client connects again
    // for the rest.
    let bytes = 0;
    for (const update of cursor.catchUp(live, journal.committedSeq)) {
      const frame = frameOf(update, subscription, journal);
      if (!frame) continue;
      if (bytes > LIMITS.pageBytes) {
        socket.close(...CLOSINGS.behind);
        return;
      }
      const text = JSON.stringify(frame.data);
      bytes += Buffer.byteLength(text);
      socket.send(text);
    }
    if (cursor.seq === subscription.seq) return;
    subscription.seq = cursor.seq;
    socket.save();
  }
}
