import type { Citation } from "../../conversation/message.ts";
import type { Ref } from "../../run/values.ts";

/** A document that some search of the task has found. Its number is its place in the task's list. */
export type FoundDocument = Omit<Citation, "source"> & { base: string };

declare module "../../run/events.ts" {
  interface EventMap {
    "sources.found": { documents: Ref<FoundDocument[]> };
  }
}
