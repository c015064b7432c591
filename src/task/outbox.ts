import { backoffMs } from "../run/backoff.ts";
import type { Event } from "../run/events.ts";
import { Bell } from "./bell.ts";
import type { Commit, Journal } from "./journal.ts";
import { logUndelivered } from "./log.ts";
import { reportOf } from "./views/report.ts";

/** Takes news of a task to one kind of receiver, at least once. */
export interface Courier {
  /** What a commit leaves to deliver. An item replaces a waiting one with the same `about`. */
  itemsIn(commit: Commit, journal: Journal): { about: string; seq: number }[];
  /** Throws to be tried again. */
  deliver(about: string, seq: number, journal: Journal): Promise<void>;
  /** The default is never to give up. */
  attempts?: number;
}

const changesListing = ({ type }: Event): boolean =>
  type.startsWith("ask.") || type === "turn.started" || type === "task.cancelled";

const report: Courier = {
  itemsIn: ({ status, events }, { state }) =>
    status || events.some(changesListing) ? [{ about: "", seq: state.seq }] : [],
  deliver: (_about, _seq, journal) => journal.host.tenant().report(reportOf(journal)),
};

const COURIERS: Record<string, Courier> = { report };

/** A slice waits for its couriers, so one that never came back would hold up every later turn. */
const DELIVERY_MS = 10_000;

type Item = { key: string; seq: number; due: number; attempts: number };

/** What others are yet to be told. It is written with the events, and never holds up a turn. */
export class Outbox {
  readonly #journal: Journal;
  readonly #onBack: () => void;
  /** The couriers that are out. Each carries one item at a time, so a slow one delays no other. */
  readonly #out = new Set<string>();
  readonly #back: (() => void)[] = [];
  #items: Item[] | undefined;

  constructor(journal: Journal, onBack: () => void) {
    this.#journal = journal;
    this.#onBack = onBack;
  }

  get isBusy(): boolean {
    return this.#out.size > 0;
  }

  get dueAt(): number {
    return this.#waiting().reduce((first, { due }) => Math.min(first, due), Infinity);
  }

  /** Within the commit's transaction. */
  add(commit: Commit): void {
    for (const [name, courier] of Object.entries(COURIERS)) {
      for (const { about, seq } of courier.itemsIn(commit, this.#journal)) {
        this.#write("INSERT OR REPLACE INTO outbox VALUES (?, ?, 0, 0)", `${name} ${about}`, seq);
      }
    }
  }

  /** Records how couriers that are back have fared, and sends out what is due. Returns `dueAt`. */
  deliverDue(now: number): number {
    for (const settle of this.#back.splice(0)) settle();
    for (const item of this.#waiting()) {
      if (item.due <= now && !this.#out.has(courierOf(item))) void this.#deliver(item);
    }
    return this.dueAt;
  }

  async #deliver(item: Item): Promise<void> {
    const name = courierOf(item);
    this.#out.add(name);
    const timer = new Bell(this.#journal.host.clock);
    const isDelivered = await Promise.race([
      this.#attempt(name, item),
      timer.wait(this.#journal.host.clock.now() + DELIVERY_MS).then(() => false),
    ]);
    timer.ring();
    this.#back.push(() => this.#settle(item, isDelivered));
    this.#out.delete(name);
    this.#onBack();
  }

  async #attempt(name: string, { key, seq }: Item): Promise<boolean> {
    try {
      await COURIERS[name]?.deliver(key.slice(name.length + 1), seq, this.#journal);
      return true;
    } catch {
      return false;
    }
  }

  #settle(item: Item, isDelivered: boolean): void {
    const { host } = this.#journal;
    const attempts = item.attempts + 1;
    const givesUp = attempts >= (COURIERS[courierOf(item)]?.attempts ?? Infinity);
    if (!isDelivered) logUndelivered(this.#journal, { to: courierOf(item), attempts, givesUp });
    if (isDelivered || givesUp) {
      this.#write("DELETE FROM outbox WHERE key = ? AND seq = ?", item.key, item.seq);
    } else {
      const due = host.clock.now() + backoffMs(attempts, { jitter: host.random() });
      this.#write("UPDATE outbox SET due = ?, attempts = ? WHERE key = ?", due, attempts, item.key);
    }
  }

  #waiting(): Item[] {
    if (this.#journal.isClosed) return [];
    this.#items ??= this.#journal.store.storage.exec<Item>("SELECT * FROM outbox ORDER BY seq");
    return this.#items.filter((item) => !this.#out.has(courierOf(item)));
  }

  #write(query: string, ...values: (string | number)[]): void {
    this.#journal.store.storage.exec(query, ...values);
    this.#items = undefined;
  }
}

const courierOf = ({ key }: Item): string => key.slice(0, key.indexOf(" "));
