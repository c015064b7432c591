import assert from "node:assert/strict";
import { Configs, type Pinned } from "../config/configs.ts";
import type { Code, Plugin } from "../config/extensions.ts";
import { extensionsOf } from "../config/extensions.ts";
import type { Config } from "../config/schema.ts";
import type { Issue } from "../expr/checker.ts";
import { FEATURES } from "../features/index.ts";
import { Gate } from "../gate/gate.ts";
import type { Env, Fetch } from "../harness/run-context.ts";
import type { CodeTool } from "../harness/tool/code.ts";
import { loadMcp } from "../harness/tool/mcp-session.ts";
import { isRefusal } from "../task/access.ts";
import type { Start } from "../task/commands/create.ts";
import type { Host } from "../task/host.ts";
import { Task } from "../task/task.ts";
import { openService, type Service, type Services, serviceName } from "../tenant/services.ts";
import { Tenant } from "../tenant/tenant.ts";
import { type Json, toJson } from "../util/json.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { ADMIN } from "./callers.ts";
import { FakeClock, seeded } from "./clock.ts";
import { FakeObject } from "./object.ts";
import { never } from "./responses.ts";
import { accepted, overWire } from "./results.ts";
import { TaskHandle } from "./task-handle.ts";
import { World } from "./world.ts";

// Loading a library takes real time, which the fake clock would not wait for.
await loadMcp();

/** A deploy brings this code along with the config. */
export interface RigCode {
  tools?: Record<string, CodeTool>;
  checks?: Code["checks"];
  plugins?: Plugin[];
}

export interface RigOptions extends RigCode {
  env?: Env;
  seed?: number;
  sliceEvents?: number;
  clock?: FakeClock;
  /** Takes the place of the scripted network. Unlike that, it still serves an instance that has crashed. */
  fetch?: Fetch;
  /** Is told of each new task before anything is stored in it. */
  onTask?(task: TaskHandle): void;
}

/** Stands in for any object, to a caller that has crashed. */
const UNREACHABLE = new Proxy({}, { get: () => never }) as never;

const plainConfigs = new Configs(extensionsOf(FEATURES));

/** A rig is a whole deployment in memory: the production engine, on a fake clock, store and network. */
export class Rig extends World {
  clock: FakeClock;
  logs: Record<string, unknown>[] = [];
  tasks: TaskHandle[] = [];
  gates = new Map<string, FakeObject<Gate>>();
  services = new Map<string, FakeObject<Service>>();
  configs = plainConfigs;
  env: Env;
  sliceEvents: number | undefined;
  /** By default a snapshot ends every slice, so that each restart in a test loads from one. */
  snapshotEvents: number | undefined = 0;
  random: () => number;
  tenantObject: FakeObject<Tenant>;
  /** While this is set, the Tenant fails every call from a task. */
  tenantIsDown = false;
  readonly #options: RigOptions;

  constructor(options: RigOptions = {}) {
    super();
    const { env = {}, seed = 1, sliceEvents, clock = new FakeClock() } = options;
    this.#options = options;
    this.clock = clock;
    this.env = env;
    this.sliceEvents = sliceEvents;
    this.random = seeded(seed);
    this.deploy(options);
    const host = {
      task: this.#task,
      features: FEATURES,
      deployed: { text: "{}" },
      // The Tenant outlives a deploy here, so it must look up the configs at each use.
      configs: {
        compile: (text: string) => this.configs.compile(text),
        build: (written: Json) => this.configs.build(written),
      },
    };
    const tenant = new FakeObject(
      this.clock,
      (storage, clock) => new Tenant({ ...host, storage, clock }),
    );
    this.tenantObject = tenant;
  }

  get tenant(): Tenant {
    return this.tenantObject.instance;
  }

  /** Deploys new code, which restarts every task's object. */
  deploy({ tools, checks, plugins }: RigCode = {}): void {
    this.configs =
      tools || checks || plugins
        ? new Configs(extensionsOf(FEATURES, { tools, checks, plugins }))
        : plainConfigs;
    for (const task of this.tasks) task.object.crash();
  }

  issuesIn(document: unknown): Issue[] {
    return this.configs.build(toJson(document)).issues;
  }

  configure(document: unknown): this {
    assert.deepEqual(this.issuesIn(document), []);
    this.tenant.putConfig({ text: JSON.stringify(document) }, { by: "test" });
    return this;
  }

  /** Stores a new task. Its alarm is yet to fire. */
  async accept(
    agent: string,
    input: Json = "Go.",
    caller = ADMIN,
    more: Partial<Start> = {},
  ): Promise<TaskHandle> {
    const task = this.newTask();
    const config = this.tenant.versions.current();
    const identity = { id: task.id, traceId: digest(task.id), origin: "https://troika.test" };
    accepted(
      await task.object.instance.start(caller, { ...identity, agent, input, config, ...more }),
    );
    return task;
  }

  /** Starts a task, and lets it go as far as it can with no time passing. */
  async start(...start: Parameters<Rig["accept"]>): Promise<TaskHandle> {
    return (await this.accept(...start)).look();
  }

  /** Starts a task, and lets time pass until it rests. */
  async run(...start: Parameters<Rig["accept"]>): Promise<TaskHandle> {
    return (await this.start(...start)).rest();
  }

  newTask(id = digest(`task ${this.tasks.length}`)): TaskHandle {
    const object = new FakeObject(
      this.clock,
      (...parts) =>
        new Task({
          ...this.#host(...parts),
          sockets: () => task.sockets.filter(({ closed }) => !closed),
        }),
    );
    const task: TaskHandle = new TaskHandle(this, id, object);
    this.tasks.push(task);
    this.#options.onTask?.(task);
    return task;
  }

  /** Asserts that nothing went wrong unseen, and that every task replays as it ran. */
  async audit(): Promise<void> {
    assert.deepEqual(this.faults, []);
    assert.deepEqual(
      this.logs.filter(({ event }) => event === "bug"),
      [],
    );
    for (const { errors } of [...this.gates.values(), ...this.services.values()])
      assert.deepEqual(errors, []);
    for (const task of this.tasks) {
      assert.deepEqual(task.object.errors, []);
      const replayed = await task.object.instance.query("replay", ADMIN, {});
      if (!isRefusal(replayed) && !task.isFromEarlierRelease)
        assert.deepEqual(replayed, { same: true });
    }
  }

  #host(storage: Storage, clock: Clock, isAlive: () => boolean): Omit<Host, "sockets"> {
    const reach =
      <Sent, Answer>(action: (request: Sent) => Answer) =>
      async (request: Sent): Promise<Answer> => {
        if (this.tenantIsDown) throw new Error("The Tenant is down.");
        return action(overWire(request));
      };
    return {
      storage,
      clock,
      random: this.random,
      env: this.env,
      sliceEvents: this.sliceEvents,
      snapshotEvents: this.snapshotEvents,
      configs: this.configs,
      current: async () => this.#current(),
      fetch:
        this.#options.fetch ?? ((input, init) => (isAlive() ? this.fetch(input, init) : never())),
      log: (line) => isAlive() && this.logs.push(overWire(line)),
      tenant: () => ({
        report: reach((report) => this.tenant.report(report)),
        count: reach((tally) => this.tenant.count(tally)),
        addToAudit: reach((entries) => this.tenant.audit.add(entries)),
        termsFor: (user, sender) => reach(() => this.tenant.termsFor(user, sender))(null),

        callPart: (...call) => reach(() => this.tenant.callPart(...overWire(call)))(null),
        forget: reach((id) => this.tenant.forget(id)),
      }),
      gate: (name) => (isAlive() ? this.gateObject(name).instance : UNREACHABLE),
      service: (kind, id) => (isAlive() ? this.serviceObject(kind, id).instance : UNREACHABLE),
    };
  }

  /** Returns the object that hosts a service, which is made at its first use. */
  serviceObject<Kind extends keyof Services>(kind: Kind, id?: string): FakeObject<Services[Kind]> {
    const name = serviceName(kind, id);
    const object =
      this.services.get(name) ??
      new FakeObject(this.clock, (...parts) => openService(name, this.#host(...parts), FEATURES));
    this.services.set(name, object);
    return object as FakeObject<Services[Kind]>;
  }

  gateObject(name: string): FakeObject<Gate> {
    const host = { name, task: this.#task, config: async () => this.#current().config };
    const gate =
      this.gates.get(name) ??
      new FakeObject(this.clock, (storage, clock) => new Gate({ ...host, storage, clock }));
    this.gates.set(name, gate);
    return gate;
  }

  #current(): { pinned: Pinned; config: Config } {
    const pinned = this.tenant.versions.current();
    return { pinned, config: this.configs.compile(pinned.text) };
  }

  readonly #task = (id: string): Task => {
    const found = this.tasks.find((each) => each.id === id) ?? this.newTask(id);
    return found.object.instance;
  };
}
