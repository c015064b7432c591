import { DurableObject } from "#durable-object";
import type { Env } from "../harness/run-context.ts";
import type { Refusal } from "../task/access.ts";
import type { BackupId } from "../tenant/restore.ts";
import { Restore } from "../tenant/restore.ts";
import { openService, type Service, storesOfServices } from "../tenant/services.ts";
import type { Settings } from "../tenant/standby.ts";
import { Tenant } from "../tenant/tenant.ts";
import type { Offer } from "../tenant/versions.ts";
import { required } from "../util/assert.ts";
import type { Stores } from "../util/dump.ts";
import { type Chunk, type DumpPage, dump, load } from "../util/dump.ts";
import { catching } from "../util/json.ts";
import { invoke, type Remote } from "../util/remote.ts";
import { DAY_MS } from "../util/time.ts";
import type { Deployment } from "./deployment.ts";
import { type Forwarded, type Forwarding, forward } from "./forward.ts";
import { basicHostOf, clock, storageOf } from "./platform.ts";
import { StandbyCopy } from "./standby-copy.ts";
import { serviceOf, TENANT, taskOf } from "./stubs.ts";
import type { TenantAnswer, TenantCall } from "./tenant-port.ts";

const FORWARDED = {
  findConfig: ({ versions }) => versions.find.bind(versions),
  listConfigs: ({ versions }) => versions.list.bind(versions),
  report: (tenant) => tenant.report.bind(tenant),
  count: (tenant) => tenant.count.bind(tenant),
  addToAudit: ({ audit }) => audit.add.bind(audit),
  auditNow: ({ audit }) => audit.addNow.bind(audit),
  audit: ({ audit }) => audit.list.bind(audit),
  restrictionOf: ({ restrictions }) => restrictions.of.bind(restrictions),
  termsFor: (tenant) => tenant.termsFor.bind(tenant),
  schedules: ({ schedules }) => schedules.list.bind(schedules),
  runSchedule: ({ schedules }) => schedules.start.bind(schedules),
  spentToday: ({ spending }) => spending.today.bind(spending),
  tasks: ({ index }) => index.tasks.bind(index),
  asks: ({ index }) => index.asks.bind(index),
  inbox: ({ index }) => index.inbox.bind(index),
  stats: ({ stats }) => stats.query.bind(stats),
  storedTasks: ({ index }) => index.stored.bind(index),
  beginBackup: (tenant) => tenant.beginBackup.bind(tenant),
  finishRecovery: (tenant) => tenant.finishRecovery.bind(tenant),
  callPart: (tenant) => tenant.callPart.bind(tenant),
} satisfies Forwarding<Tenant>;

export type TenantStub = Remote<TenantObject & Forwarded<typeof FORWARDED>>;

/** Hosts the deployment's config versions, its index of tasks and its statistics, or else one service. */
export abstract class TenantObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #opened: Tenant | undefined;
  #service: Service | undefined;
  readonly #standby = new StandbyCopy();

  static {
    forward(TenantObject.prototype, (object) => object.#tenant, FORWARDED);
  }

  /**
   * A Worker hands over the config that it was deployed with, since this object may run older code.
   * The restrictions come with the answer if they have changed since the version that it knows.
   */
  currentConfig(offer?: Offer, restrictions = Infinity): Settings {
    if (offer && !this.#loading) this.#tenant.takeDeployed(offer);
    const { filter, ...pinned } = this.#publish();
    return filter && filter.version > restrictions ? { ...pinned, filter } : pinned;
  }

  putConfig(...put: Parameters<Tenant["putConfig"]>): ReturnType<Tenant["putConfig"]> {
    const result = this.#tenant.putConfig(...put);
    this.#publish();
    return result;
  }

  restrict(...change: Parameters<Tenant["restrict"]>): ReturnType<Tenant["restrict"]> {
    const filter = this.#tenant.restrict(...change);
    this.#publish();
    return filter;
  }

  /** Gives the present settings, and has them copied to the standby if they have changed. */
  #publish(): Settings {
    const loading = this.#loading;
    const settings: Settings = loading
      ? { ...loading.config, restore: "loading" }
      : { ...this.#tenant.currentConfig(), filter: this.#tenant.restrictions.filterAfter(0) };
    void this.#standby.update(settings, this.env);
    return settings;
  }

  /** Each call succeeds or fails by itself. */
  batch(calls: TenantCall[]): TenantAnswer[] {
    return calls.map(([method, args]) => {
      const result = catching(() => invoke(this, method, args));
      return result.ok ? { value: result.value } : { error: result.message };
    });
  }

  /** How full the Tenant is, and how many turns it had in its busiest hour of the last three days. */
  usage(): { bytes: number; peakTurnsPerHour: number } {
    const now = clock.now();
    const { series } = this.#tenant.stats.query({
      from: now - 3 * DAY_MS,
      to: now,
      by: "agent",
    }).total;
    return {
      bytes: this.ctx.storage.sql.databaseSize,
      peakTurnsPerHour: Math.max(0, ...series.map(({ turns }) => turns)),
    };
  }

  forget(...taskIds: string[]): void {
    for (const taskId of taskIds) this.#tenant.forget(taskId);
  }

  /** The address at which a Worker last began to serve, or else nothing. */
  baseUrl(): string {
    return this.#tenant.schedules.origin;
  }

  serve(name: string, method: string, args: unknown[]): unknown {
    return invoke(this.#open(name), method, args);
  }

  /** Gives a piece of the Tenant, or of the service with this name, for a backup. */
  dump(name: string, cursor?: string): DumpPage {
    return name === TENANT
      ? this.#tenant.dump(cursor)
      : dump(storageOf(this.ctx), this.#storesOf(name), cursor);
  }

  restoreState(): { state: "none" | "loading" | "recovering"; backupAt?: string } {
    const loading = this.#loading;
    if (loading) return { state: "loading", backupAt: loading.at };
    const backupAt = this.#tenant.recoveringFrom;
    return { state: backupAt ? "recovering" : "none", backupAt };
  }

  beginRestore(backup: BackupId): Refusal | undefined {
    const refusal = this.#restore.begin(backup, () => this.#tenant.currentConfig());
    if (!refusal) this.#opened = undefined;
    return refusal;
  }

  /** Says whether a restore is loading, and notes the task that it is about to load, if it is one. */
  admitToRestore(taskId?: string): boolean {
    if (this.#loading && taskId) this.#restore.expect(taskId);
    return this.#loading !== undefined;
  }

  restore(name: string, chunk: Chunk): void {
    if (name === TENANT) {
      this.#restore.take(chunk);
      return;
    }
    const storage = storageOf(this.ctx);
    this.#service = undefined;
    load(storage, this.#storesOf(name), chunk);
    if (chunk.isLast) storage.setAlarm(clock.now() + 1);
  }

  completeRestore(by: string): void {
    const backupAt = this.#loading?.at;
    this.#restore.complete();
    if (backupAt) this.#tenant.audit.addNow({ action: "backup.restored", by, backupAt });
  }

  override async alarm(): Promise<void> {
    const { name = TENANT } = this.ctx.id;
    if (name !== TENANT) await this.#open(name).alarm?.();
    else if (!this.#loading) await this.#tenant.alarm();
  }

  #open(name: string): Service {
    const { ctx, env, deployment } = this;
    this.#service ??= openService(
      name,
      {
        ...basicHostOf(ctx, env, deployment),
        current: () => deployment.current(env),
        service: (kind, id) => serviceOf(env, kind, id),
      },
      deployment.features,
    );
    return this.#service;
  }

  #storesOf(name: string): Stores[] {
    const [kind = ""] = name.split(" ");
    return [
      required(storesOfServices(this.deployment.features)[kind], "what a kind of service stores"),
    ];
  }

  get #restore(): Restore {
    return new Restore(storageOf(this.ctx));
  }

  /** The Tenant is never open while a backup is loading, so a usual call need not look. */
  get #loading(): Restore["loading"] {
    return this.#opened ? undefined : this.#restore.loading;
  }

  get #tenant(): Tenant {
    if (this.#loading) throw new Error("A backup is being restored.");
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
