import { FakeClock } from "../../src/testing/clock.ts";
import { World } from "../../src/testing/world.ts";
import { Api } from "./api.ts";
import { Channels } from "./channels.ts";
import type { Chat } from "./chat.ts";
import { configFor } from "./config.ts";
import { Dice } from "./dice.ts";
import { FEATURES } from "./features.ts";
import type { Customer, Person } from "./people.ts";
import { Platform } from "./platform/platform.ts";
import { TaskRecord } from "./record.ts";
import type { Write } from "./services.ts";
import { HOUR, MINUTE } from "./time.ts";

/** When much time passes, the clock moves in leaps of this size, and alarms ring that late. */
const LEAP_MS = 12 * HOUR;

/** One seed's shop, its people, and all that has been seen of them from outside. */
export class Simulation {
  readonly clock = new FakeClock();
  readonly world = new World();
  readonly api = new Api(this);
  readonly record = new TaskRecord(this);
  readonly dice: Dice;
  readonly channels: Channels;
  readonly platform: Platform;
  readonly config;

  readonly customers: Customer[] = [];
  readonly staff: Person[] = [];
  readonly chats = new Map<string, Chat>();
  /** Each part that has failed is down until this time. */
  readonly outages = new Map<string, number>();

  readonly writes: Write[] = [];
  readonly webhooks: { type: string; taskId: string }[] = [];
  /** These are the marks of the messages that the API has accepted. */
  readonly accepted: { taskId: string; mark: string }[] = [];
  /** These are the prefixes of the customers whose erasure the API has called complete. */
  readonly erased: string[] = [];
  /** These say who was given a note that was not for them. */
  readonly leaks: string[] = [];
  /** A customer has been sent words that an output guard bars. */
  hasShownBarred = false;
  readonly servedWhileBlocked: string[] = [];
  /** These are wrong whatever the promises say, as an exception in an alarm is. */
  readonly faults = this.world.faults;
  /** Each broken promise is kept once, with the details of its first case. */
  readonly broken = new Map<string, string>();
  readonly story: string[] = [];

  readonly #features: Set<string>;
  #number = 0;

  /** `featureShare` is the chance that each feature is on. */
  constructor(seed: number, featureShare?: number) {
    this.dice = new Dice(seed);
    const share = featureShare ?? this.dice.pick([0.4, 0.7, 0.9]);
    this.#features = new Set(Object.keys(FEATURES).filter(() => this.dice.chance(share)));
    // Whoever writes on a channel is a visitor.
    if (!this.isOn("visitors"))
      for (const name of ["email", "Chatwoot"]) this.#features.delete(name);
    this.channels = new Channels(this);
    this.config = configFor(this);
    this.platform = new Platform(
      { config: this.config },
      this.clock,
      (name) => this.isDown(name === "tenant" ? "Tenant" : "Tenant's services"),
      (isAlive) => ({ EMAIL: this.channels.post.bindingFor(isAlive) }),
    );
    this.tell("Features:", [...this.#features]);
  }

  isOn(feature: string): boolean {
    if (!FEATURES[feature]) throw new Error(`There is no feature "${feature}".`);
    return this.#features.has(feature);
  }

  ifOn<Value>(feature: string, value: Value): Value | undefined {
    return this.isOn(feature) ? value : undefined;
  }

  isDown(part: string): boolean {
    return (this.outages.get(part) ?? 0) > this.clock.time;
  }

  nextNumber(): number {
    return ++this.#number;
  }

  tell(what: string, ...details: unknown[]): void {
    const time = new Date(this.clock.time).toISOString();
    this.story.push([time, what, ...details.map((each) => JSON.stringify(each))].join(" "));
  }

  /** Lets time pass until a promise has settled. */
  async waitFor<Value>(promise: Promise<Value>): Promise<Value> {
    let isSettled = false;
    const settle = () => {
      isSettled = true;
    };
    promise.then(settle, settle);
    const limit = this.clock.time + 10 * MINUTE;
    await this.clock.flush();
    while (!isSettled) {
      if (!(await this.clock.tick(limit))) throw new Error("A request was never answered.");
    }
    return promise;
  }

  async pass(delayMs: number): Promise<void> {
    await this.channels.deliverDue();
    await this.clock.advance(delayMs);
    await this.record.catchUp();
  }

  /** Ends every outage, and gives all work and all retries the time to finish. */
  async comeToRest(): Promise<void> {
    this.outages.clear();
    for (const object of this.platform.allObjects) object.crashesIn = undefined;
    await this.pass(12 * MINUTE);
    for (let round = 0; !this.channels.isQuiet; round++) {
      if (round > 100) throw new Error("The channels never came to rest.");
      await this.pass(MINUTE);
      if (this.channels.isQuiet) await this.pass(12 * MINUTE);
    }
  }

  /** Ringing each five-minute sweep of several days would take most of a run's time. */
  async leap(delayMs: number): Promise<void> {
    for (let left = delayMs; left > 0; left -= LEAP_MS) {
      this.clock.time += Math.min(left, LEAP_MS);
      await this.pass(3 * MINUTE);
    }
  }
}
