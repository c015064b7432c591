import assert from "node:assert/strict";
import { digest } from "../../src/run/text.ts";
import { isRefusal } from "../../src/task/access.ts";
import { isAtRest } from "../../src/task/status.ts";
import { ADMIN, Rig, staff, user } from "../support/rig.ts";
import { configMaker } from "./configs.ts";
import { dice } from "./dice.ts";
import { checkPromises } from "./invariants.ts";
import { Outside } from "./outside.ts";

const HAS_ENDED = /done|stopped|failed|cancelled/;
const SAM = staff("sam");

/** Runs the production engine through the config, people and faults that a seed gives. */
export async function simulate(seed) {
  const simulation = new Simulation(seed);
  try {
    await simulation.storm();
    await simulation.calm();
    await checkPromises(simulation);
  } catch (cause) {
    throw new Error(`Seed ${seed}: ${cause.message}`, { cause });
  }
  return simulation;
}

class Simulation {
  /** By version. */
  configs = [];
  /** By task: its `user`, and the `inputs` that it accepted, each with the version then current. */
  sessions = [];
  /** The calls that somebody tried to approve, and those whose rejection was accepted. */
  approved = new Set();
  rejected = new Set();
  /** Of a crash before, and of one after, each write to storage. */
  #crashChance;
  #nextConfig;

  constructor(seed) {
    this.dice = dice(seed);
    this.rig = new Rig({ seed, sliceEvents: this.dice.pick([undefined, undefined, 7]) });
    this.outside = new Outside(this.rig, this.dice, (request, body) => {
      const { task } = this.sessions.find(({ task }) =>
        request.headers.get("troika-callback").includes(task.id),
      );
      return persist(() => task.callBack(request, body));
    });
    this.outside.trouble = this.dice.pick([0, 0.1, 0.4]);
    this.#crashChance = this.dice.pick([0, 0.01, 0.05]);
    this.#nextConfig = configMaker(this.dice, this.outside.urls);
    this.#reconfigure();
  }

  async storm() {
    const { rig, dice } = this;
    for (let tasks = dice.pick([1, 1, 2]); tasks > 0; tasks--) await this.#start();
    for (let steps = dice.between(3, 30); steps > 0; steps--) {
      await this.#disturb(dice.pick(this.sessions));
      await rig.clock.advance(dice.pick([0, 300, 1000, 3000, 8000]));
      // The sweep would mend this in the end, so it is looked for at once.
      for (const { task, hasLostAlarm } of this.sessions) {
        const isStuck = !task.object.willWake && !isAtRest((await task.view()).status);
        assert.ok(hasLostAlarm || !isStuck, "a task has work to do, and no alarm");
      }
    }
  }

  /** The faults end, and people answer whatever they are asked. */
  async calm() {
    const { rig } = this;
    this.#crashChance = 0;
    this.outside.trouble = 0;
    rig.tenantIsDown = false;
    for (const { task } of this.sessions) await task.try("resume");
    for (let waitMs = 1000; ; waitMs *= 1.1) {
      const open = [];
      for (const session of this.sessions) {
        if (!HAS_ENDED.test((await session.task.look()).status)) open.push(session);
      }
      if (open.length === 0) break;
      assert.ok(waitMs < 1e10, `a task never came to rest: it is ${open[0].task.status}`);
      for (const session of open)
        for (const ask of session.task.asks) await this.#answer(session, ask);
      await rig.clock.advance(Math.round(waitMs));
    }
    await rig.clock.advance(3_600_000);
  }

  #disturb(session) {
    const { rig, dice } = this;
    const { task } = session;
    const answer = async () => {
      const ask = dice.pick((await persist(() => task.view())).asks);
      return ask && this.#answer(session, ask);
    };
    const steer = (name) => () => persist(() => task.try(name));
    const cancel = () => {
      for (const input of session.inputs) input.mayBeDropped = true;
      return steer("cancel")();
    };
    const people = [
      answer,
      answer,
      answer,
      answer,
      answer,
      () => this.#say(session),
      cancel,
      steer(dice.pick(["pause", "resume", "resume"])),
    ];
    const faults = [
      () => task.object.crash(),
      () => void task.object.ring(),
      () => this.#loseAlarm(session),
      () => this.#reconfigure(),
      () => Object.assign(rig, { tenantIsDown: !rig.tenantIsDown }),
      () => rig.deploy(),
    ];
    return dice.pick(dice.chance(0.6) ? people : faults)();
  }

  #reconfigure() {
    const config = this.#nextConfig(this.configs.length);
    this.configs.push(config);
    this.rig.configure(config);
  }

  /** The sweep goes by reports, so it is no guard against losing a report and an alarm together. */
  #loseAlarm(session) {
    const { id, object } = session.task;
    const listed = this.rig.tenant.index
      .tasks(ADMIN, { limit: 9 })
      .tasks.find((each) => each.id === id);
    const undelivered = object.db.prepare("SELECT * FROM outbox").all();
    if (!undelivered.every(({ courier, seq }) => courier === "report" && listed?.seq >= seq))
      return;
    object.setAlarm(undefined);
    session.hasLostAlarm = true;
  }

  #input(session) {
    const input = `Input ${session.inputs.length}.`;
    session.inputs.push({ input, version: this.configs.length - 1 });
    return { input, config: this.rig.tenant.versions.current(), once: { key: input, hash: input } };
  }

  async #start() {
    const { rig, dice } = this;
    const task = rig.newTask();
    const session = { task, user: dice.pick([user("ann"), user("bob", ["vault"])]), inputs: [] };
    this.sessions.push(session);
    task.object.onWrite = () => dice.chance(this.#crashChance) && task.object.crash();
    const identity = { id: task.id, traceId: digest(task.id), origin: "https://troika.test" };
    const start = { ...identity, agent: dice.pick(["clerk", "flow"]), ...this.#input(session) };
    assert.ok(!isRefusal(await persist(() => task.object.instance.start(session.user, start))));
  }

  async #say(session) {
    const message = { ...this.#input(session), ifBusy: this.dice.pick(["queue", "interrupt"]) };
    assert.ok(!isRefusal(await persist(() => session.task.try("send", message, session.user))));
  }

  /** Two people may answer at once. Of a write in doubt, both tell the truth. */
  async #answer({ task, user: owner }, ask) {
    const { pick, chance } = this.dice;
    const happened = this.outside.hasHappened(ask.callId);
    if (ask.kind === "outcome" && happened === undefined) return;
    const truthful = ask.decisions.filter(
      (each) => ask.kind !== "outcome" || (each === "happened") === happened,
    );

    const give = async (decision) => {
      if (decision === "approve") this.approved.add(ask.callId);
      const answer = {
        askId: ask.id,
        decision,
        value: decision === "reply" ? "Replied." : undefined,
      };
      const isTaken = !isRefusal(
        await persist(() => task.try("answer", answer, ask.for === "user" ? owner : SAM)),
      );
      if (isTaken && decision === "reject") this.rejected.add(ask.callId);
      return isTaken;
    };
    const decisions = [
      chance(0.5) ? truthful[0] : pick(truthful),
      ...(chance(0.3) ? [pick(truthful)] : []),
    ];
    const taken = await Promise.all(decisions.map(give));
    assert.ok(taken.filter(Boolean).length <= 1, "two answers to one ask were both accepted");
  }
}

/** A client sends its request again if the object dies under it. */
async function persist(request) {
  try {
    return await request();
  } catch (thrown) {
    if (thrown.message !== "The object was reset.") throw thrown;
    return persist(request);
  }
}
