import { DurableObject } from "cloudflare:workers";
import type { Env } from "../harness/view.ts";
import type { Refusal } from "../task/access.ts";
import { Gate, rateOf } from "../task/gate.ts";
import { UserRates } from "../task/user-rates.ts";
import type { Deployment } from "./deployment.ts";
import { clock, storageOf } from "./platform.ts";

/** Hosts one limit that holds across tasks. Each call says which. */
export abstract class GateObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #gate: Gate | undefined;
  #userRates: UserRates | undefined;

  acquire(name: string, ticket: string, holdMs: number): Promise<boolean> {
    return this.#open(name).acquire(ticket, holdMs);
  }

  release(name: string, ticket: string): Promise<void> {
    return this.#open(name).release(ticket);
  }

  admit(userId: string, perMinute: number): Refusal | undefined {
    this.#userRates ??= new UserRates(storageOf(this.ctx), clock);
    return this.#userRates.take(userId, perMinute);
  }

  #open(name: string): Gate {
    const rate = async () => rateOf(name, (await this.deployment.current(this.env)).config);
    this.#gate ??= new Gate(storageOf(this.ctx), clock, rate);
    return this.#gate;
  }
}
