import type { CallEnd, CallStart, Spec } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";

/** `input` holds the arguments. */
export interface GroundingSpec extends Spec {
  kind: "grounding";
  input: Ref;
  paths: string[];
}

declare module "../../run/events.ts" {
  interface EventMap {
    "grounding.started": CallStart;
    /** `problem` is what the model is told, and is empty if every value is grounded. */
    "grounding.finished": CallEnd & { ok: boolean; problem: string };
  }
  interface Kinds {
    grounding: { spec: GroundingSpec; input: undefined; output: string };
  }
}
