import type { Pinned } from "../config/configs.ts";
import type { Refusal } from "../task/access.ts";
import { isRefusal } from "../task/access.ts";
import type { Terms } from "../task/host.ts";
import type { Report } from "../task/views/report.ts";
import type { Tally } from "../task/views/tally.ts";
import { required } from "../util/assert.ts";
import { type DumpPage, dump } from "../util/dump.ts";
import { invoke } from "../util/remote.ts";
import { iso } from "../util/time.ts";
import { AuditLog } from "./audit-log.ts";
import type { TenantPart } from "./hooks.ts";
import type { TenantHost } from "./host.ts";
import type { BackupId } from "./restore.ts";
import { type RestrictionFilter, Restrictions } from "./restrictions.ts";
import { Schedules } from "./schedules.ts";
import { metaOf, migrateTenant, TENANT_STORES } from "./schema.ts";
import { Spending } from "./spending.ts";
import { Stats } from "./stats.ts";
import { Sweep } from "./sweep.ts";
import { TaskIndex } from "./task-index.ts";
import { type Offer, Versions } from "./versions.ts";

export type UserAction = "revoked" | "erased" | "blocked" | "unblocked";

/** What is known across a deployment's tasks. No running turn depends on it. */
export class Tenant {
  readonly versions: Versions;
  readonly index: TaskIndex;
  readonly stats: Stats;

  readonly audit: AuditLog;
  readonly restrictions: Restrictions;
  readonly spending: Spending;
  readonly schedules: Schedules;
  readonly #host: TenantHost;
  readonly #sweep: Sweep;
  readonly #parts: Map<string, TenantPart | undefined>;

  constructor(host: TenantHost) {
    const { storage, clock, configs } = host;
    this.#host = host;
    migrateTenant(storage);
    this.versions = new Versions(storage, clock, configs, ({ by, version, overrode }) => {
      this.audit.addNow({ action: "config.changed", by, version, overrode });
      this.schedules.update();
      this.#setAlarm();
    });
    this.schedules = new Schedules(host, (user) => this.termsFor(user));
    this.#parts = new Map(
      host.features.map(({ name, tenantPart }) => [name, tenantPart?.(storage)]),
    );
    this.index = new TaskIndex(storage, (task, before) => {
      for (const part of this.#parts.values()) part?.noteListing?.(task, before);
    });
    this.stats = new Stats(storage);

    this.audit = new AuditLog(storage, clock);
    this.restrictions = new Restrictions(storage);
    this.spending = new Spending(storage, clock);
    this.#sweep = new Sweep(
      host,
      {
        report: (report) => storage.transaction(() => void this.index.report(report)),
        forget: (id) => this.forget(id),
      },
      () =>
        this.recoveringFrom
          ? undefined
          : configs.compile(this.versions.current().text).retentionDays,
      () => this.#setAlarm(),
    );
    if (this.#sweep.hasRevisits) this.#sweep.armNow();
    // An object starts on the latest code, so its own document is never that of an earlier deploy.
    if (host.deployed) this.takeDeployed({ document: host.deployed, servingSince: Infinity });
  }

  /** The time of the backup that was restored, while the deployment is in recovery. */
  get recoveringFrom(): string | undefined {
    return metaOf(this.#host.storage).get("recoveringFrom") || undefined;
  }

  currentConfig(): Pinned {
    return { ...this.versions.current(), ...(this.recoveringFrom && { restore: "recovering" }) };
  }

  /** Returns whether there was a recovery to finish. The ticks that schedules have missed are not made up. */
  finishRecovery(by: string): boolean {
    if (!this.recoveringFrom) return false;
    this.#host.storage.transaction(() => {
      metaOf(this.#host.storage).set("recoveringFrom", "");
      this.audit.addNow({ action: "recovery.finished", by });
      this.schedules.skipMissed();
    });
    this.#sweep.arm();
    this.#setAlarm();
    return true;
  }

  beginBackup(by: string): BackupId {
    const meta = metaOf(this.#host.storage);
    const deployment = meta.get("deployment") ?? crypto.randomUUID();
    meta.set("deployment", deployment);
    return { deployment, at: iso(this.audit.addNow({ action: "backup.begun", by })) };
  }

  dump(cursor?: string): DumpPage {
    return dump(this.#host.storage, [TENANT_STORES], cursor);
  }

  takeDeployed(offer: Offer): void {
    if (offer.origin) this.schedules.noteOrigin(offer.origin);
    // A deploy may have set `retentionDays`, which needs a sweep even if no task reports.
    if (this.versions.deploy(offer)) this.#sweep.arm();
  }

  putConfig(...put: Parameters<Versions["put"]>): Pinned | Refusal {
    this.#sweep.arm();
    const made = this.versions.put(...put);
    return isRefusal(made) ? made : this.currentConfig();
  }

  report(report: Report): void {
    this.#host.storage.transaction(() => {
      const spent = this.index.report(report);
      if (report.forUser) this.spending.add(report.task.user, spent);
    });
    this.#sweep.arm();
  }

  count(tally: Tally): void {
    this.stats.count(tally);
  }

  /** A token's time of issue comes from the audit log too, so no two clocks are ever compared. */
  restrict(user: string, action: UserAction, by: string): RestrictionFilter {
    const at = this.audit.addNow({ action: `user.${action}`, by, user });
    const isRevoking = action === "revoked" || action === "erased";
    return this.restrictions.change(
      user,
      isRevoking ? { revokedAt: at } : { isBlocked: action === "blocked" },
    );
  }

  forget(taskId: string): void {
    this.#host.storage.transaction(() => {
      const listed = this.index.forget(taskId);
      this.stats.forget(taskId);
      for (const part of this.#parts.values()) part?.forget(taskId, listed);
    });
  }

  callPart(feature: string, method: string, args: unknown[]): unknown {
    return invoke(
      required(this.#parts.get(feature), "a feature's part of the Tenant"),
      method,
      args,
    );
  }

  termsFor(user: string, sender = user): Terms {
    const { isBlocked, revokedAt } = this.restrictions.of(user);
    const latest = Math.max(revokedAt, this.restrictions.of(sender).revokedAt);
    return { config: this.currentConfig(), isBlocked, revokedAt: latest };
  }

  async alarm(): Promise<void> {
    if (!this.recoveringFrom) await this.schedules.runDue();
    if ((this.#sweep.dueAt ?? 0) <= this.#host.clock.now()) await this.#sweep.run();
    this.#setAlarm();
  }

  #setAlarm(): void {
    const { storage, clock } = this.#host;
    const at = Math.min(
      this.#sweep.dueAt ?? Infinity,
      this.recoveringFrom ? Infinity : this.schedules.dueAt,
    );
    if (at < Infinity) storage.setAlarm(Math.max(at, clock.now() + 1));
  }
}
