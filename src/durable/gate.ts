import { DurableObject } from "#durable-object";
import { Gate } from "../gate/gate.ts";
import { UserRates } from "../gate/user-rates.ts";
import { UserTasks } from "../gate/user-tasks.ts";
import type { Env } from "../harness/run-context.ts";
import type { Refusal } from "../task/access.ts";
import { required } from "../util/assert.ts";
import type { Deployment } from "./deployment.ts";
import { clock, storageOf } from "./platform.ts";
import { taskOf } from "./stubs.ts";

/** Hosts one limit that holds across tasks. Each call names the limit, or gives the user's rate. */
export abstract class GateObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #gate: Gate | undefined;
  #userRates: UserRates | undefined;
  #userTasks: UserTasks | undefined;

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
    if (taskId && !refusal) this.addTask(user, "own", taskId);
    return refusal;
  }

  addTask(...request: Parameters<UserTasks["add"]>): void {
    this.#tasks.add(...request);
  }

  tasksOf(...request: Parameters<UserTasks["list"]>): string[] {
    return this.#tasks.list(...request);
  }

  forgetTasks(...request: Parameters<UserTasks["forget"]>): void {
    this.#tasks.forget(...request);
  }

  skippedTasks(user: string): string[] {
    return this.#tasks.skipped(user);
  }

  skipTasks(user: string, taskIds: string[]): void {
    this.#tasks.skip(user, taskIds);
  }

  clearSkippedTasks(user: string): void {
    this.#tasks.clearSkipped(user);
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
