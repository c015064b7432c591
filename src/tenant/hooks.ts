import type { Summary } from "../api/task.ts";
import type { Config } from "../config/schema.ts";
import type { Stores } from "../util/dump.ts";
import type { Storage } from "../util/platform.ts";
import type { Service, ServiceHost } from "./services.ts";

/** Something that a feature keeps in the Tenant's own tables, which `schema.ts` creates. */
export interface TenantPart {
  /** Is told that a task's row in the index has changed. `before` is absent if the task is new. */
  noteListing?(task: Summary, before: Summary | undefined): void;
  /** Drops all that it has of a task which has been deleted. `listed` is the task as it last reported. */
  forget(taskId: string, listed: Summary | undefined): void;
}

export interface ServiceStores extends Stores {
  /** The ids of the objects to copy. A kind that has no fixed ones lists each in the `Directory`. */
  ids?(config: Config): string[];
}

declare module "../run/feature.ts" {
  interface Feature {
    /** Its kinds of service. It adds their types to `FeatureServices`. */
    services?: Record<string, new (host: ServiceHost) => Service>;
    /** The tables of each of its kinds of service, and which objects of that kind there are. */
    storesInServices?: Record<string, ServiceStores>;
    /** Its part of the Tenant, which `tenantPartOf` reaches by the feature's name. */
    tenantPart?(storage: Storage): TenantPart;
  }
}
