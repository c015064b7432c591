import type { Configs } from "../config/configs.ts";
import type { Document } from "../config/document.ts";
import type { Feature } from "../run/feature.ts";
import type { Task } from "../task/task.ts";
import type { Clock, Storage } from "../util/platform.ts";
import type {} from "./hooks.ts";

/**
 * The Tenant reaches the outside world only through its host, so tests can supply one in memory.
 */
export interface TenantHost {
  storage: Storage;
  features: readonly Feature[];
  clock: Clock;
  configs: Pick<Configs, "compile" | "build">;
  /** The config in this deploy. It is absent under `wrangler dev` while the file has issues. */
  deployed: Document | undefined;
  task(id: string): Pick<Task, "nudge" | "expire" | "start">;
}
