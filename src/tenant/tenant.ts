import type { Pinned } from "../config/configs.ts";
import type { Refusal } from "../task/access.ts";
import type { Report } from "../task/views/report.ts";
import type { TenantHost } from "./host.ts";
import { Misses } from "./misses.ts";
import { migrateTenant } from "./schema.ts";
import { Stats } from "./stats.ts";
import { Sweep } from "./sweep.ts";
import { TaskIndex } from "./task-index.ts";
import { type Offer, Versions } from "./versions.ts";

/** What is known across a deployment's tasks. No running turn depends on it. */
export class Tenant {
  readonly versions: Versions;
  readonly index: TaskIndex;
  readonly stats: Stats;
  readonly misses: Misses;
  readonly #sweep: Sweep;

  constructor(host: TenantHost) {
    const { storage, clock, configs } = host;
    migrateTenant(storage);
    this.versions = new Versions(storage, clock);
    this.index = new TaskIndex(storage);
    this.stats = new Stats(storage);
    this.misses = new Misses(storage);
    this.#sweep = new Sweep(
      host,
      () => configs.compile(this.versions.current().text).retentionDays,
    );
    // An object starts on the latest code, so its own document is never that of an earlier deploy.
    if (host.deployed) this.takeDeployed({ document: host.deployed, servingSince: Infinity });
  }

  takeDeployed(offer: Offer): void {
    // A deploy may have set `retentionDays`, which needs a sweep even if no task reports.
    if (this.versions.deploy(offer)) this.#sweep.arm();
  }

  putConfig(...put: Parameters<Versions["put"]>): Pinned | Refusal {
    this.#sweep.arm();
    return this.versions.put(...put);
  }

  report(report: Report): void {
    this.index.report(report);
    this.#sweep.arm();
  }

  forget(taskId: string): void {
    this.index.forget(taskId);
    this.stats.forget(taskId);
    this.misses.forget(taskId);
  }

  alarm(): Promise<void> {
    return this.#sweep.run();
  }
}
