import type { Usage } from "../../run/budget.ts";

export interface Verdict {
  topic: string;
  resolved: boolean;
  reason: string;
}

declare module "../../run/events.ts" {
  interface EventMap {
    /** `of` is the `seq` at which the conversation had last moved when the model read it. */
    "review.finished": Verdict & { of: number; model: string; usage: Partial<Usage> };
    /** Without `retryAt`, the task is not read again unless it goes on. */
    "review.failed": { of: number; error: string; retryAt?: number };
  }
}
