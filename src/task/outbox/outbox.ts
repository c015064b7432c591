import { watched } from "../../harness/transport.ts";
import type { Feature } from "../../run/feature.ts";
import { mergedOf } from "../../run/feature.ts";
import { messageOf } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { logUndelivered } from "../driver/log.ts";
import type { Slice } from "../driver/slice.ts";
import type { Commit, Journal } from "../journal/journal.ts";
import { audit } from "./audit.ts";
import { retryTime } from "./post.ts";
import { sessions } from "./sessions.ts";
import type { Sink } from "./sink.ts";
import { report, stats } from "./tenant.ts";

export const sinksOf = (features: readonly Feature[]): Record<string, Sink> => ({
  report,
  stats,
  ...mergedOf(features, ({ sinks }) => sinks),
  audit,
  sessions,
});

/** `seq` is the task's latest `seq` when the payload was last added, and orders the deliveries. A fraction orders those of one commit. */
type Row = { sink: string; payload: string; seq: number; due: number; attempts: number };
type Item = Row & { receiver: string };

const keyOf = ({ sink, payload }: Item): string => `${sink} ${payload}`;

/**
 * The outbox holds what the task has yet to tell others. It is written in the same transaction as
 * the events, and never holds up a turn.
 */
export class Outbox {
  readonly #journal: Journal;
  readonly #sinks: Record<string, Sink>;
  readonly #onBack: () => void;
  readonly #commit: (also: () => void) => void;
  /** The receivers that are being sent something. Each gets one item at a time, and delays no other. */
  readonly #out = new Set<string>();
  readonly #back: (() => void)[] = [];
  readonly #items: Map<string, Item>;

  /** `commit` stores what has been appended to the journal, in one transaction with `also`. */
  constructor(journal: Journal, onBack: () => void, commit: (also: () => void) => void) {
    const query = "SELECT * FROM outbox ORDER BY seq";
    const stored = journal.committedStatus ? journal.store.storage.exec<Row>(query) : [];
    this.#journal = journal;
    this.#sinks = sinksOf(journal.features);
    this.#onBack = onBack;
    this.#commit = commit;
    this.#items = new Map(
      stored.map((row) => this.#itemOf(row)).map((item) => [keyOf(item), item]),
    );
  }

  get isBusy(): boolean {
    return this.#out.size > 0;
  }

  get dueAt(): number {
    return this.#waiting().reduce((first, { due }) => Math.min(first, due), Infinity);
  }

  /**
   * Stores each sink's payloads for a commit. It must be called within the commit's transaction.
   */
  add(commit: Commit): void {
    const { seq } = this.#journal.state;
    for (const [sink, { payloadsIn }] of Object.entries(this.#sinks)) {
      const payloads = payloadsIn(commit, this.#journal);
      for (const [index, payload] of payloads.entries()) {
        const row = { sink, payload: JSON.stringify(payload), seq: seq + index / payloads.length };
        this.#put(this.#itemOf({ ...row, due: 0, attempts: 0 }));
      }
    }
  }

  /**
   * Records how finished deliveries went, and starts those that are due. Returns when this slice
   * could next start one.
   */
  deliverDue(now: number, workAt: () => number, slice: Slice): number {
    for (const settle of this.#back.splice(0)) settle();
    if (!slice.mayDeliver(now)) return Infinity;
    for (const item of this.#waiting()) {
      if (item.due > now) continue;
      slice.countDelivery();
      void this.#deliver(item, workAt);
    }
    return this.dueAt;
  }

  async #deliver(first: Item, workAt: () => number): Promise<void> {
    const journal = this.#journal;
    this.#out.add(first.receiver);
    const delayMs = this.#sinks[first.sink]?.delayMs?.(journal);
    if (delayMs) await new Promise<void>((resume) => journal.host.clock.after(delayMs, resume));
    if (journal.isClosed) {
      this.#out.delete(first.receiver);
      return this.#onBack();
    }
    // A later payload may have replaced it during the delay, and one delivery then does for both.
    const item = this.#items.get(keyOf(first)) ?? first;
    const payload = JSON.parse(item.payload);
    const failure = await watched(journal.host, LIMITS.deliveryMs / 1000, async (watch) => {
      await this.#sinks[item.sink]?.deliver(payload, {
        journal,
        host: journal.host,
        workAt: workAt(),
        ...watch,
      });
    }).catch((thrown: unknown) => ({ thrown }));
    this.#back.push(() => this.#settle(item, failure ?? undefined));
    this.#out.delete(item.receiver);
    this.#onBack();
  }

  #settle(item: Item, failure: { thrown: unknown } | undefined): void {
    const { host, isClosed } = this.#journal;
    const attempts = item.attempts + 1;
    const most = this.#sinks[item.sink]?.attempts ?? Infinity;
    const due = failure && retryTime(failure.thrown, { made: attempts, most }, host);
    const failed = failure && {
      error: messageOf(failure.thrown),
      attempts,
      givesUp: due === undefined,
    };
    if (failed) logUndelivered(this.#journal, { to: item.sink, ...failed });
    const isReplaced = this.#items.get(keyOf(item)) !== item;
    if (isClosed || isReplaced) return;
    const update = (): void =>
      due === undefined ? this.#remove(item) : this.#put({ ...item, attempts, due });
    const { seq } = this.#journal.state;
    this.#sinks[item.sink]?.afterTry?.(JSON.parse(item.payload), failed, this.#journal);
    if (this.#journal.state.seq > seq) this.#commit(update);
    else update();
  }

  #itemOf(row: Row): Item {
    const receiver = this.#sinks[row.sink]?.receiverOf?.(JSON.parse(row.payload));
    return { ...row, receiver: `${row.sink} ${receiver}` };
  }

  #remove(item: Item): void {
    const query = "DELETE FROM outbox WHERE sink = ? AND payload = ?";
    this.#journal.store.storage.exec(query, item.sink, item.payload);
    this.#items.delete(keyOf(item));
  }

  #put(item: Item): void {
    const { sink, payload, seq, due, attempts } = item;
    const query = "INSERT OR REPLACE INTO outbox VALUES (?, ?, ?, ?, ?)";
    this.#journal.store.storage.exec(query, sink, payload, seq, due, attempts);
    this.#items.set(keyOf(item), item);
  }

  /**
   * Lists the items whose receiver is idle. It is lazy, so it skips a receiver that becomes busy
   * while the caller iterates.
   */
  *#waiting(): Generator<Item> {
    const behind = new Set<string>();
    for (const item of this.#items.values()) {
      const { sink, receiver } = item;
      if (!this.#journal.isClosed && !this.#out.has(receiver) && !behind.has(receiver)) yield item;
      if (this.#sinks[sink]?.isOrdered) behind.add(receiver);
    }
  }
}
