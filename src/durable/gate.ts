import { DurableObject } from "#durable-object";
import { Gate } from "../gate/gate.ts";
import { UserRates } from "../gate/user-rates.ts";
import { UserTasks } from "../gate/user-tasks.ts";
import type { Env } from "../harness/run-context.ts";
import type { Refusal } from "../task/access.ts";
import { required } from "../util/assert.ts";
import type { Remote } from "../util/remote.ts";
import type { Deployment } from "./deployment.ts";
import { type Forwarded, type Forwarding, forward } from "./forward.ts";
import { clock, storageOf } from "./platform.ts";
import { taskOf } from "./stubs.ts";

const FORWARDED = {
  addTask: (tasks) => tasks.add.bind(tasks),
  tasksOf: (tasks) => tasks.list.bind(tasks),
  forgetTasks: (tasks) => tasks.forget.bind(tasks),
  skippedTasks: (tasks) => tasks.skipped.bind(tasks),
  skipTasks: (tasks) => tasks.skip.bind(tasks),
  clearSkippedTasks: (tasks) => tasks.clearSkipped.bind(tasks),
} satisfies Forwarding<UserTasks>;

export type GateStub = Remote<GateObject & Forwarded<typeof FORWARDED>>;

/** Hosts one limit that holds across tasks. Each call names the limit, or gives the user's rate. */
export abstract class GateObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #gate: Gate | undefined;
  #userRates: UserRates | undefined;
  #userTasks: UserTasks | undefined;

  static {
    forward(GateObject.prototype, (object) => object.#tasks, FORWARDED);
  }

  acquire(name: string, ticket: string, holdMs: number, user: string): Promise<boolean> {
    return this.#open(name).acquire(ticket, holdMs, user);
  }

  release(name: string, ticket: string, isUnused?: boolean): Promise<void> {
    return this.#open(name).release(ticket, isUnused);
  }

  /** `taskId` is that of a task which the request may begin. */
  admit(user: string, allowance: number, periodMs?: number, taskId?: string): Refusal | undefined {
    this.#userRates ??= new UserRates(storageOf(this.ctx), clock);
    const refusal = this.#userRates.take(user, allowance, periodMs);
    if (taskId && !refusal) this.#tasks.add(user, "own", taskId);
    return refusal;
  }

  override alarm(): Promise<void> {
    return this.#open(required(this.ctx.id.name, "the gate's name")).alarm();
  }

  get #tasks(): UserTasks {
    this.#userTasks ??= new UserTasks(storageOf(this.ctx), clock);
    return this.#userTasks;
  }

  #open(name: string): Gate {
    this.#gate ??= new Gate({
      name,
      storage: storageOf(this.ctx),
      clock,
      config: async () => (await this.deployment.current(this.env)).config,
      task: (id) => taskOf(this.env, id),
    });
    return this.#gate;
  }
}
