import { DurableObject } from "cloudflare:workers";
import type { Pinned } from "../config/configs.ts";
import type { Env } from "../harness/run-context.ts";
import type { Caller, Refusal } from "../task/access.ts";
import type { Report } from "../task/views/report.ts";
import type { Tally } from "../task/views/tally.ts";
import type { StatsAnswer, StatsQuery } from "../tenant/stats.ts";
import type { Query, TaskIndex } from "../tenant/task-index.ts";
import { Tenant } from "../tenant/tenant.ts";
import type { Change, Document, VersionEntry, Versions } from "../tenant/versions.ts";
import type { Deployment } from "./deployment.ts";
import { clock, storageOf } from "./platform.ts";
import { taskOf } from "./stubs.ts";

/** Hosts the deployment's config versions, its index of tasks and its statistics. */
export abstract class TenantObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #opened: Tenant | undefined;

  currentConfig(): Pinned {
    return this.#tenant.versions.current();
  }

  findConfig(version?: string, back?: number): ReturnType<Versions["find"]> {
    return this.#tenant.versions.find(version, back);
  }

  listConfigs(limit: number, before?: string): VersionEntry[] {
    return this.#tenant.versions.list(limit, before);
  }

  putConfig(document: Document, change: Change, restores?: string): Pinned | Refusal {
    return this.#tenant.putConfig(document, change, restores);
  }

  report(report: Report): void {
    this.#tenant.report(report);
  }

  count(tally: Tally): void {
    this.#tenant.stats.count(tally);
  }

  forget(taskId: string): void {
    this.#tenant.forget(taskId);
  }

  tasks(caller: Caller, query: Query): ReturnType<TaskIndex["tasks"]> {
    return this.#tenant.index.tasks(caller, query);
  }

  asks(caller: Caller, query: Query): ReturnType<TaskIndex["asks"]> {
    return this.#tenant.index.asks(caller, query);
  }

  stats(query: StatsQuery): StatsAnswer {
    return this.#tenant.stats.query(query);
  }

  override alarm(): Promise<void> {
    return this.#tenant.alarm();
  }

  get #tenant(): Tenant {
    const { configs, bundled } = this.deployment;
    this.#opened ??= new Tenant({
      storage: storageOf(this.ctx),
      clock,
      configs,
      deployed: bundled.ok ? bundled.value : undefined,
      task: (id) => taskOf(this.env, id),
    });
    return this.#opened;
  }
}
