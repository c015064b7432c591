import type { Summary } from "../api/task.ts";
import type { Storage } from "../util/platform.ts";
import type { Service, ServiceHost } from "./services.ts";

/** Something that a feature keeps in the Tenant's own tables, which `schema.ts` creates. */
export interface TenantPart {
  /** Is told that a task's row in the index has changed. `before` is absent if the task is new. */
  noteListing?(task: Summary, before: Summary | undefined): void;
  /** Drops all that it has of a task which has been deleted. `listed` is the task as it last reported. */
  forget(taskId: string, listed: Summary | undefined): void;
}

declare module "../run/feature.ts" {
  interface Feature {
    /** Its kinds of service. It adds their types to `FeatureServices`. */
    services?: Record<string, new (host: ServiceHost) => Service>;
    /** Its part of the Tenant, which `tenantPartOf` reaches by the feature's name. */
    tenantPart?(storage: Storage): TenantPart;
  }
}
