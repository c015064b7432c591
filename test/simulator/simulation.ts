import assert from "node:assert/strict";
import { isAtRest } from "../../src/api/status.ts";
import { ADMIN, Rig } from "../../src/testing/index.ts";
import { configMaker } from "./configs.ts";
import { dice } from "./dice.ts";
import { checkPromises } from "./invariants.ts";
import { MIXES } from "./mixes.ts";
import { Outside } from "./outside.ts";
import { People, persist } from "./people.ts";

const HAS_ENDED = /done|stopped|failed|cancelled/;
/**
 * People look less and less often, so that long timers pass. They then begin again, because a task
 * may have many asks left, and some of those expire within a minute.
 */
const LOOKS = { inCycle: 170, most: 1000 };

/** Runs the production engine through the config, people and faults that a seed gives. */
export async function simulate(seed, mix = MIXES.general) {
  const simulation = new Simulation(seed, mix);
  try {
    await simulation.storm();
    await simulation.calm();
    await checkPromises(simulation);
  } catch (cause) {
    throw new Error(`Seed ${seed}: ${cause.message}`, { cause });
  }
  return simulation;
}

export class Simulation {
  /** By version. */
  configs = [];
  people = new People(this);
  sessions = this.people.sessions;
  /** Of a crash before, and of one after, each write to storage. */
  #crashChance;
  #nextConfig;

  constructor(seed, mix) {
    this.mix = mix;
    this.dice = dice(seed);
    this.rig = new Rig({ seed, sliceEvents: this.dice.pick([undefined, undefined, 7]) });
    this.rig.snapshotEvents = this.dice.pick([undefined, 0, 0]);
    this.outside = new Outside(this, (request, body) => {
      const task = this.rig.tasks.find((task) =>
        request.headers.get("troika-callback").includes(task.id),
      );
      return persist(() => task.callBack(request, body));
    });
    this.outside.trouble = this.dice.pick([0, 0.1, 0.4]);
    this.#crashChance = this.dice.pick([0, 0.01, 0.05]);
    this.#nextConfig = configMaker(this.dice, this.outside.urls, mix);
    this.#reconfigure();
  }

  mayCrash({ object }) {
    object.onWrite = () => this.dice.chance(this.#crashChance) && object.crash();
  }

  async storm() {
    const { rig, dice } = this;
    for (let tasks = dice.pick([1, 1, 2]); tasks > 0; tasks--)
      await this.people.start(dice.pick(this.mix.sessionKinds));
    for (let steps = dice.between(3, 40); steps > 0; steps--) {
      await this.#disturb(dice.pick(this.sessions));
      await rig.clock.advance(dice.pick([0, 300, 1000, 3000, 8000]));
      // The sweep would mend this in the end, so it is looked for at once.
      for (const { task, hasLostAlarm } of this.sessions) {
        const isStuck = !task.object.willWake && !isAtRest((await task.view()).status);
        if (!isStuck || hasLostAlarm) continue;
        // A task that goes on crashing after a `crashLoop` leaves that turn, or the queued one that
        // began next, to the sweep. An older failure is no excuse.
        const events = await task.events();
        const hasGivenUp = events.some(
          ({ turn, reason }) => turn >= events.at(-1).turn - 1 && reason?.code === "crashLoop",
        );
        assert.ok(hasGivenUp, "a task has work to do, and no alarm");
      }
    }
  }

  /** The faults end, and people answer whatever they are asked. */
  async calm() {
    const { rig } = this;
    this.#crashChance = 0;
    this.outside.trouble = 0;
    rig.tenantIsDown = false;
    for (const { task } of this.sessions) {
      await task.try("release", {});
      await task.try("resume");
    }
    for (let looks = 0; ; looks++) {
      const open = [];
      for (const session of this.sessions) {
        if (!HAS_ENDED.test((await session.task.look()).status)) open.push(session);
      }
      if (open.length === 0) break;
      assert.ok(looks < LOOKS.most, `a task never came to rest: it is ${open[0].task.status}`);
      for (const session of open)
        for (const ask of session.task.asks) await this.people.answer(session, ask);
      await rig.clock.advance(Math.round(1000 * 1.1 ** (looks % LOOKS.inCycle)));
    }
    await rig.clock.advance(3_600_000);
  }

  #disturb(session) {
    const { rig, dice } = this;
    const { task } = session;
    const faults = [
      () => task.object.crash(),
      () => void task.object.ring(),
      () => this.#loseAlarm(session),
      () => this.#reconfigure(),
      () => Object.assign(rig, { tenantIsDown: !rig.tenantIsDown }),
      () => rig.deploy(),
      () => dice.pick([...rig.gates.values(), ...rig.services.values()])?.crash(),
    ];
    return dice.pick(dice.chance(0.6) ? this.people.choicesFor(session) : faults)();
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
      .tasks(ADMIN, { limit: 99 })
      .tasks.find((each) => each.id === id);
    const undelivered = object.db.prepare("SELECT * FROM outbox").all();
    if (!undelivered.every(({ sink, seq }) => sink === "report" && listed?.seq >= seq)) return;
    object.setAlarm(undefined);
    session.hasLostAlarm = true;
  }
}
