import { done, failed } from "../../run/events.ts";
import type { Json } from "../../run/json.ts";
import type { View, Want } from "../../run/kind.ts";
import { LIMITS } from "../../run/limits.ts";
import { bytesOf } from "../../run/values.ts";
import type { Visit } from "../node-type.ts";

/** Waits for every branch, then fails if one did. A `critical` one does not wait. */
export function join(
  { name, ended, failure, fatal }: Visit,
  view: View,
  gather: (results: Map<string, Json>) => Json,
): Want | undefined {
  if (fatal) return { end: fatal };
  if (view.children > 0) return undefined;
  if (failure) return { end: failure };
  const bytes = ended.reduce((sum, { outcome }) => sum + bytesOf(outcome.output), 0);
  if (bytes > LIMITS.valueBytes) {
    return { end: failed("schema", `The results of ${name} are over ${LIMITS.valueBytes} bytes.`) };
  }
  const results = new Map(ended.map(({ spec, outcome }) => [spec.name, view.read(outcome.output)]));
  return { end: done(view.keep(gather(results))) };
}
