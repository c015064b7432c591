import { DurableObject } from "#durable-object";
import type { Pinned } from "../config/configs.ts";
import type { Document } from "../config/document.ts";
import type { Env } from "../harness/run-context.ts";
import type { Amount } from "../run/daily.ts";
import type { Caller, Refusal } from "../task/access.ts";
import type { Terms } from "../task/host.ts";
import type { Action, AuditEntry } from "../task/outbox/audit.ts";
import type { Report } from "../task/views/report.ts";
import type { Tally } from "../task/views/tally.ts";
import type { AuditLog, AuditPage } from "../tenant/audit-log.ts";
import type { Restriction, RestrictionFilter } from "../tenant/restrictions.ts";
import type { Schedules, ShownSchedule } from "../tenant/schedules.ts";
import type { Query } from "../tenant/selection.ts";
import { openService, type Service } from "../tenant/services.ts";
import type { StatsAnswer, StatsQuery } from "../tenant/stats.ts";
import type { TaskIndex } from "../tenant/task-index.ts";
import { Tenant } from "../tenant/tenant.ts";
import type { Change, Offer, VersionEntry, Versions } from "../tenant/versions.ts";
import { invoke } from "../util/remote.ts";
import type { Deployment } from "./deployment.ts";
import { basicHostOf, clock, storageOf } from "./platform.ts";
import { TENANT, taskOf } from "./stubs.ts";

/** Hosts the deployment's config versions, its index of tasks and its statistics, or else one service. */
export abstract class TenantObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #opened: Tenant | undefined;
  #service: Service | undefined;

  /** A Worker hands over the config that it was deployed with, since this object may run older code.
   * The restrictions come with the answer if they have changed since the version that it knows. */
  currentConfig(offer?: Offer, restrictions = Infinity): Pinned & { filter?: RestrictionFilter } {
    if (offer) this.#tenant.takeDeployed(offer);
    const filter = this.#tenant.restrictions.filterAfter(restrictions);
    return { ...this.#tenant.versions.current(), ...(filter && { filter }) };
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
    this.#tenant.count(tally);
  }

  forget(...taskIds: string[]): void {
    for (const taskId of taskIds) this.#tenant.forget(taskId);
  }

  addToAudit(entries: AuditEntry[]): void {
    this.#tenant.audit.add(entries);
  }

  auditNow(done: Action): number {
    return this.#tenant.audit.addNow(done);
  }

  audit(page: Parameters<AuditLog["list"]>[0]): AuditPage {
    return this.#tenant.audit.list(page);
  }

  restrict(...request: Parameters<Tenant["restrict"]>): RestrictionFilter {
    return this.#tenant.restrict(...request);
  }

  restrictionOf(user: string): Restriction {
    return this.#tenant.restrictions.of(user);
  }

  termsFor(user: string, sender?: string): Terms {
    return this.#tenant.termsFor(user, sender);
  }

  schedules(): ShownSchedule[] {
    return this.#tenant.schedules.list();
  }

  /** The address at which a Worker last began to serve, or else nothing. */
  baseUrl(): string {
    return this.#tenant.schedules.origin;
  }

  runSchedule(name: string, key: string): ReturnType<Schedules["start"]> {
    return this.#tenant.schedules.start(name, key);
  }

  spentToday(user: string): Amount {
    return this.#tenant.spending.today(user);
  }

  tasks(caller: Caller, query: Query): ReturnType<TaskIndex["tasks"]> {
    return this.#tenant.index.tasks(caller, query);
  }

  asks(caller: Caller, query: Query): ReturnType<TaskIndex["asks"]> {
    return this.#tenant.index.asks(caller, query);
  }

  inbox(...request: Parameters<TaskIndex["inbox"]>): ReturnType<TaskIndex["inbox"]> {
    return this.#tenant.index.inbox(...request);
  }

  stats(query: StatsQuery): StatsAnswer {
    return this.#tenant.stats.query(query);
  }

  callPart(feature: string, method: string, args: unknown[]): unknown {
    return this.#tenant.callPart(feature, method, args);
  }

  serve(name: string, method: string, args: unknown[]): unknown {
    return invoke(this.#open(name), method, args);
  }

  override async alarm(): Promise<void> {
    const { name = TENANT } = this.ctx.id;
    await (name === TENANT ? this.#tenant.alarm() : this.#open(name).alarm?.());
  }

  #open(name: string): Service {
    const { ctx, env, deployment } = this;
    this.#service ??= openService(
      name,
      {
        ...basicHostOf(ctx, env, deployment),
        current: () => deployment.current(env),
      },
      deployment.features,
    );
    return this.#service;
  }

  get #tenant(): Tenant {
    const { configs, bundled } = this.deployment;
    this.#opened ??= new Tenant({
      storage: storageOf(this.ctx),
      clock,
      configs,
      features: this.deployment.features,
      deployed: bundled.ok ? bundled.value : undefined,
      task: (id) => taskOf(this.env, id),
    });
    return this.#opened;
  }
}
