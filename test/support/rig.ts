import assert from "node:assert/strict";
import { digest } from "../../src/run/text.ts";
import { isRefusal } from "../../src/task/access.ts";
import { Configs } from "../../src/task/config/configs.ts";
import { extensionsOf } from "../../src/task/config/extensions.ts";
import { Gate, rateOf } from "../../src/task/gate.ts";
import { isAtRest } from "../../src/task/status.ts";
import { Task } from "../../src/task/task.ts";
import { Tenant } from "../../src/task/tenant/tenant.ts";
import { FakeClock, seeded } from "./clock.ts";
import { FakeObject } from "./object.ts";
import { never, World } from "./world.ts";

export const ADMIN = { id: "admin", role: "admin", permissions: "all", claims: {} };
export const user = (id, permissions = [], claims = {}) => ({
  id,
  role: "user",
  permissions,
  claims,
});
export const staff = (id, permissions = []) => ({ id, role: "staff", permissions, claims: {} });

const plainConfigs = new Configs(extensionsOf());

/** A whole deployment in memory: the production engine, on a fake clock, store and network. */
export class Rig extends World {
  clock = new FakeClock();
  logs = [];
  tasks = [];
  gates = new Map();
  /** While this is set, the Tenant fails every call from a task. */
  tenantIsDown = false;

  constructor({ tools, plugins, env = {}, seed = 1, sliceEvents } = {}) {
    super();
    Object.assign(this, { env, sliceEvents, random: seeded(seed) });
    this.deploy({ tools, plugins });
    const task = (id) => this.tasks.find((each) => each.id === id)?.object.instance;
    const host = {
      task,
      deployed: { text: "{}" },
      configs: { compile: (text) => this.configs.compile(text) },
    };
    const tenant = new FakeObject(
      this.clock,
      (storage, clock) => new Tenant({ ...host, storage, clock }),
    );
    this.tenantObject = tenant;
    this.tenant = tenant.instance;
  }

  /** New code. Every task's object restarts. */
  deploy({ tools, plugins } = {}) {
    this.configs = tools || plugins ? new Configs(extensionsOf(tools, plugins)) : plainConfigs;
    for (const task of this.tasks) task.object.crash();
  }

  issuesIn(document) {
    return this.configs.build(JSON.parse(JSON.stringify(document))).issues;
  }

  configure(document) {
    assert.deepEqual(this.issuesIn(document), []);
    this.tenant.putConfig({ text: JSON.stringify(document) }, { by: "test" });
    return this;
  }

  /** Stores a new task. Its alarm is yet to fire. */
  async accept(agent, input = "Go.", caller = ADMIN, more = {}) {
    const task = this.newTask();
    const config = this.tenant.versions.current();
    const identity = { id: task.id, traceId: digest(task.id), origin: "https://troika.test" };
    accepted(
      await task.object.instance.start(caller, { ...identity, agent, input, config, ...more }),
    );
    return task;
  }

  /** Starts a task, and lets it go as far as it can with no time passing. */
  async start(...start) {
    return (await this.accept(...start)).look();
  }

  /** Starts a task, and lets time pass until it rests. */
  async run(...start) {
    return (await this.start(...start)).rest();
  }

  newTask() {
    const object = new FakeObject(this.clock, (...parts) => new Task(this.#host(...parts)));
    const task = new TaskHandle(this, digest(`task ${this.tasks.length}`), object);
    this.tasks.push(task);
    return task;
  }

  /** Nothing went wrong unseen, and every task replays as it ran. */
  async audit() {
    assert.deepEqual(this.faults, []);
    assert.deepEqual(
      this.logs.filter(({ event }) => event === "bug"),
      [],
    );
    for (const task of this.tasks) {
      assert.deepEqual(task.object.errors, []);
      const replayed = await task.object.instance.query("replay", ADMIN, {});
      if (!isRefusal(replayed) && !task.isFromEarlierRelease)
        assert.deepEqual(replayed, { same: true });
    }
  }

  #host(storage, clock, isAlive) {
    const reach =
      (action) =>
      async (...request) => {
        if (this.tenantIsDown) throw new Error("The Tenant is down.");
        return action(...JSON.parse(JSON.stringify(request)));
      };
    const { tenant } = this;
    return {
      storage,
      clock,
      random: this.random,
      env: this.env,
      sliceEvents: this.sliceEvents,
      configs: this.configs,
      fetch: (input, init) => (isAlive() ? this.fetch(input, init) : never()),
      log: (line) => isAlive() && this.logs.push(JSON.parse(JSON.stringify(line))),
      tenant: () => ({
        report: reach((report) => tenant.report(report)),
        count: reach((tally) => tenant.stats.count(tally)),
        forget: reach((id) => tenant.forget(id)),
      }),
      gate: (name) => (isAlive() ? this.#gate(name).instance : { acquire: never, release: never }),
    };
  }

  #gate(name) {
    const rate = async () =>
      rateOf(name, this.configs.compile(this.tenant.versions.current().text));
    const make = (storage, clock) => new Gate(storage, clock, rate);
    if (!this.gates.has(name)) this.gates.set(name, new FakeObject(this.clock, make));
    return this.gates.get(name);
  }
}

function accepted(result) {
  if (isRefusal(result)) assert.fail(`refused with ${result.status}: ${result.error.message}`);
  return result;
}

const LONGEST_WAIT_MS = 40 * 86_400_000;

/** One task. Its fields (`status`, `output`, `asks`, …) are as the admin last saw them. */
export class TaskHandle {
  constructor(rig, id, object) {
    Object.defineProperties(this, { rig: { value: rig }, object: { value: object } });
    this.id = id;
  }

  async view(caller = ADMIN) {
    return JSON.parse(JSON.stringify(await this.object.instance.get(caller)));
  }

  /** Looks again, with no time passing. */
  async look() {
    await this.rig.clock.flush();
    return Object.assign(this, accepted(await this.view()));
  }

  /** Lets time pass until the task is neither queued nor running. */
  async rest() {
    const limit = this.rig.clock.time + LONGEST_WAIT_MS;
    while (!isAtRest((await this.look()).status)) {
      assert.deepEqual(this.object.errors, []);
      assert.ok(await this.rig.clock.tick(limit), `the task is stuck as ${this.status}`);
    }
    return this;
  }

  /** Makes a request, and returns the task or the refusal. Nothing is run. */
  try(name, request = undefined, caller = ADMIN) {
    const config = this.rig.tenant.versions.current();
    return this.object.instance.change(name, caller, { config, ...request });
  }

  async change(...request) {
    accepted(await this.try(...request));
    return this.rest();
  }

  say(input, more = {}, caller = ADMIN) {
    return this.change("send", { input, ...more }, caller);
  }

  /** Answers the oldest ask, or the one whose `askId` is given. */
  answer(decision, more = {}, caller = ADMIN) {
    return this.change("answer", { askId: this.asks[0]?.id, decision, ...more }, caller);
  }

  cancel() {
    return this.change("cancel");
  }

  /** Posts to the callback URL that a service was sent. */
  callBack(sent, body) {
    const [callId, signature] = sent.headers.get("troika-callback").split("/").slice(-2);
    return this.object.instance.callBack({ callId, signature, body });
  }

  async query(name, request = undefined, caller = ADMIN) {
    return JSON.parse(JSON.stringify(await this.object.instance.query(name, caller, request)));
  }

  async events(type = undefined, caller = ADMIN) {
    const { events } = await this.query("events", { after: 0 }, caller);
    return events.filter((event) => event.type === (type ?? event.type));
  }

  replay(which = "pinned") {
    const config = which === "current" ? this.rig.tenant.versions.current() : undefined;
    return this.query("replay", { config });
  }

  /** Returns the fork once it rests, or the refusal. */
  async fork({ config: which, ...request }, caller = ADMIN) {
    const fork = this.rig.newTask();
    const config = which === "current" ? this.rig.tenant.versions.current() : undefined;
    const identity = { id: fork.id, traceId: digest(fork.id) };
    const copy = await this.object.instance.query("copy", caller, {
      ...request,
      ...identity,
      config,
    });
    if (isRefusal(copy)) return copy;
    await fork.object.instance.adopt(caller, structuredClone(copy));
    return fork.rest();
  }

  /** Collects the stream's frames in `frames`. `closed` turns true at its end. */
  follow(after = 0, caller = ADMIN) {
    const stream = { frames: [], closed: false };
    const read = async () => {
      for await (const frame of this.object.instance.follow(caller, after))
        stream.frames.push(frame);
      stream.closed = true;
    };
    read().catch(() => {});
    return stream;
  }
}
