import type { FakeClock } from "../../../src/testing/clock.ts";
import { FakeObject } from "../../../src/testing/object.ts";
import { running } from "./globals.ts";

/** Cloudflare marks the errors after which a call may be made again. */
export const transientError = (message: string) =>
  Object.assign(new Error(message), { retryable: true });

/** One Durable Object of the Worker's own class, as Cloudflare would host it. */
export class HostedObject {
  readonly name: string;
  readonly fake: FakeObject<object>;
  /** This rises with every write, so an observer can tell that there is nothing new to read. */
  writes = 0;
  /** If this is set, the object crashes at that many more moments just before or after a write. */
  crashesIn: number | undefined;
  /** Each of these fails a call or a stream that the object has yet to finish. */
  readonly #unfinished = new Set<(error: Error) => void>();
  #lastRead: { writes: number; contents: string } | undefined;

  /** `envFor` gives an instance its bindings, which must go dead with it. */
  constructor(name: string, Class, clock: FakeClock, envFor: (isAlive: () => boolean) => object) {
    this.name = name;
    this.fake = new FakeObject(clock, (storage, ownClock, isAlive) => {
      const instance = new Class(this.#stateOver(storage), envFor(isAlive));
      const life = { clock: ownClock, isAlive };
      const call = (method, args) => running.run(life, () => instance[method](...args));
      return { call, alarm: () => call("alarm", []) };
    });
    this.fake.onWrite = () => {
      this.writes++;
      if (this.crashesIn !== undefined && --this.crashesIn === 0) this.crash();
    };
  }

  crash(): void {
    this.crashesIn = undefined;
    this.fake.crash();
    for (const fail of this.#unfinished) fail(transientError("The object was reset."));
    this.#unfinished.clear();
  }

  /** Calls a method as RPC does, so that the two sides share no value. */
  async call(method: string, args: unknown[]): Promise<unknown> {
    return structuredClone(await this.#deliver(method, structuredClone(args)));
  }

  async fetch(request: Request): Promise<Response> {
    const response = await this.#deliver("fetch", [request]);
    const reader = response.body.getReader();
    const body = new ReadableStream({
      pull: async (controller) => {
        const { done, value } = await this.#unlessReset(() => reader.read());
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: () => reader.cancel(),
    });
    return new Response(body, response);
  }

  /** All that the object stores, as one text. */
  contents(): string {
    if (this.#lastRead?.writes !== this.writes) {
      this.#lastRead = { writes: this.writes, contents: this.#readTables() };
    }
    return this.#lastRead.contents;
  }

  #readTables(): string {
    const { db } = this.fake;
    const tables = db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").all();
    return tables
      .flatMap(({ name }) => db.prepare(`SELECT * FROM "${name}"`).all())
      .flatMap(Object.values)
      .map((value) => (value instanceof Uint8Array ? Buffer.from(value).toString() : value))
      .join("\n");
  }

  async #deliver(method: string, args: unknown[]) {
    // An object never runs within its caller's own synchronous code.
    await undefined;
    return this.#unlessReset(async () => this.fake.instance.call(method, args));
  }

  #unlessReset(work: () => Promise<unknown>) {
    return new Promise((resolve, reject) => {
      this.#unfinished.add(reject);
      work()
        .then(resolve, reject)
        .finally(() => this.#unfinished.delete(reject));
    });
  }

  #stateOver(storage) {
    const exec = (query, ...values) => {
      const rows = storage.exec(query, ...values);
      return { toArray: () => rows };
    };
    const deleteAll = () => {
      this.writes++;
      return storage.wipe();
    };
    return {
      id: { name: this.name },
      getWebSockets: () => [],
      storage: {
        sql: { exec },
        transactionSync: storage.transaction,
        setAlarm: storage.setAlarm,
        sync: storage.sync,
        deleteAll,
      },
    };
  }
}
