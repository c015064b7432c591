import type { CallEnd } from "../../run/events.ts";

declare module "../../run/events.ts" {
  interface EventMap {
    /** The task was at work, or waited, when the backup was made. */
    "task.restored": object;
    "recovery.started": CallStart;
    /** The Tenant has said whether the deployment is still in recovery. */
    "recovery.finished": CallEnd & { goesOn: boolean };
  }
  interface Ask {
    restored?: true;
  }
}
