import { troika } from "../../../src/index.ts";
import type { FakeClock } from "../../../src/testing/clock.ts";
import { never } from "./globals.ts";
import { HostedObject, transientError } from "./hosted-object.ts";

export const ADMIN_KEY = "the-admin-key-of-the-simulator-of-customers";

/** The whole Worker in memory: its routes, and a namespace for each of its three classes. */
export class Platform {
  /** Where each class of object has been looked for. */
  readonly regions = new Set<string>();
  readonly objects = {
    Task: new Map<string, HostedObject>(),
    Tenant: new Map<string, HostedObject>(),
    Gate: new Map<string, HostedObject>(),
  };
  readonly #clock: FakeClock;
  readonly #isTenantDown: (name: string) => boolean;
  readonly #options;
  #worker;
  readonly #bindings;
  readonly #env;

  /** `options` are those of `troika()`. `bindings` gives an instance more of them, which must go dead with it. */
  constructor(
    options,
    clock: FakeClock,
    isTenantDown: (name: string) => boolean,
    bindings = (_isAlive) => ({}),
  ) {
    this.#clock = clock;
    this.#isTenantDown = isTenantDown;
    this.#options = options;
    this.#worker = troika(options);
    this.#bindings = bindings;
    this.#env = this.#envFor(() => true);
  }

  get allObjects(): HostedObject[] {
    return Object.values(this.objects).flatMap((namespace) => [...namespace.values()]);
  }

  /** Later requests, and objects that are new, reach an isolate that has cached nothing. */
  startIsolate(): void {
    this.#worker = troika(this.#options);
  }

  async fetch(request: Request): Promise<Response> {
    return this.#worker.app.fetch(request, this.#env);
  }

  /** Hands a mail to the Worker. Gives what the sender's server would learn: "taken", "later", or why it was rejected. */
  async email({ sender, to, raw }): Promise<string> {
    let outcome = "taken";
    const setReject = (reason: string) => {
      outcome = reason;
    };
    const bytes = Buffer.from(raw);
    const message = {
      from: sender,
      to,
      raw: new Response(bytes).body,
      rawSize: bytes.length,
      setReject,
    };
    try {
      await this.#worker.email(message, this.#env);
    } catch (thrown) {
      // A refusal is expected, and anything else is logged as the platform would log it.
      if (!thrown.refusal) console.error(thrown);
      return "later";
    }
    return outcome;
  }

  /** Frees the databases, whose memory the garbage collector does not see. */
  close(): void {
    for (const { fake } of this.allObjects) fake.db.close();
  }

  #envFor(isAlive: () => boolean) {
    const namespace = (kind, region = undefined) => ({
      jurisdiction: (within) => namespace(kind, within),
      getByName: (name) => {
        this.regions.add(`${kind} in ${region ?? "any region"}`);
        return this.#stub(kind, name, isAlive);
      },
    });
    return {
      ...this.#bindings(isAlive),
      TROIKA_ADMIN_KEY: ADMIN_KEY,
      TROIKA_TASK: namespace("Task"),
      TROIKA_TENANT: namespace("Tenant"),
      TROIKA_GATE: namespace("Gate"),
    };
  }

  #stub(kind: string, name: string, isCallerAlive: () => boolean) {
    const send = async (method: string, args) => {
      if (!isCallerAlive()) return never();
      if (kind === "Tenant" && this.#isTenantDown(name))
        throw transientError("The object is down.");
      const object = this.#object(kind, name);
      return method === "fetch" ? object.fetch(new Request(...args)) : object.call(method, args);
    };
    const methodNamed = (method: string) => {
      return (...args) => send(method, args);
    };
    // A stub that had a `then` would be taken for a promise.
    return new Proxy({}, { get: (_, key: string) => key !== "then" && methodNamed(key) });
  }

  #object(kind: string, name: string): HostedObject {
    const namespace = this.objects[kind];
    if (!namespace.has(name)) {
      const envFor = (isAlive) => this.#envFor(isAlive);
      namespace.set(name, new HostedObject(name, this.#worker[kind], this.#clock, envFor));
    }
    return namespace.get(name);
  }
}
