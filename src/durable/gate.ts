import { DurableObject } from "cloudflare:workers";
import { Gate, rateOf } from "../gate/gate.ts";
import { UserRates } from "../gate/user-rates.ts";
import type { Env } from "../harness/run-context.ts";
import type { Refusal } from "../task/access.ts";
import type { Deployment } from "./deployment.ts";
import { clock, storageOf } from "./platform.ts";

/** Hosts one limit that holds across tasks. Each call names the limit, or gives the user's rate. */
export abstract class GateObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #gate: Gate | undefined;
  #userRates: UserRates | undefined;

  acquire(name: string, ticket: string, holdMs: number): Promise<boolean> {
    return this.#open(name).acquire(ticket, holdMs);
  }

  release(name: string, ticket: string, isUnused?: boolean): Promise<void> {
    return this.#open(name).release(ticket, isUnused);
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
