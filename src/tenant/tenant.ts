import type { Pinned } from "../config/configs.ts";
import type { Refusal } from "../task/access.ts";
import type { Report } from "../task/views/report.ts";
import type { TenantHost } from "./host.ts";
import { STATS_TABLES, Stats } from "./stats.ts";
import { Sweep } from "./sweep.ts";
import { INDEX_TABLES, TaskIndex } from "./task-index.ts";
import { VERSION_TABLES, Versions } from "./versions.ts";

/** The version of the Tenant's tables. A change needs a migration. */
const FORMAT = 1;

const TABLES = [
  "TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID",
  ...VERSION_TABLES,
  ...INDEX_TABLES,
  ...STATS_TABLES,
];

/** What is known across a deployment's tasks. No running turn depends on it. */
export class Tenant {
  readonly versions: Versions;
  readonly index: TaskIndex;
  readonly stats: Stats;
  readonly #sweep: Sweep;

  constructor(host: TenantHost) {
    const { storage, clock, configs } = host;
    if (!storage.exec("SELECT 1 FROM sqlite_master WHERE name = 'meta'")[0]) {
      storage.transaction(() => {
        for (const table of TABLES) storage.exec(`CREATE ${table}`);
        storage.exec("INSERT INTO meta VALUES ('format', ?)", FORMAT);
      });
    }
    const format = storage.exec("SELECT value FROM meta WHERE key = 'format'")[0]?.value;
    if (format !== FORMAT) throw new Error(`The Tenant is in format ${format}, not ${FORMAT}.`);
    this.versions = new Versions(storage, clock, host.deployed);
    this.index = new TaskIndex(storage);
    this.stats = new Stats(storage);
    this.#sweep = new Sweep(
      host,
      () => configs.compile(this.versions.current().text).retentionDays,
    );
    // A deploy may have set `retentionDays`, which needs a sweep even if no task reports.
    if (this.versions.isNewlyDeployed) this.#sweep.arm();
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
  }

  alarm(): Promise<void> {
    return this.#sweep.run();
  }
}
