import { done, failed } from "../../run/events.ts";
import type { Intent, RunContext } from "../../run/kind.ts";
import { bytesOf } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Visit } from "../node-type.ts";

/**
 * Waits for every branch, then fails if any of them failed. The failure of a `critical` branch ends
 * the node without waiting.
 */
export function join(
  { name, ended, failure, fatal }: Visit,
  context: RunContext,
  gather: (results: Map<string, Json>) => Json,
): Intent | undefined {
  if (fatal) return { end: fatal };
  if (context.children > 0) return undefined;
  if (failure) return { end: failure };
  const bytes = ended.reduce((sum, { outcome }) => sum + bytesOf(outcome.output), 0);
  if (bytes > LIMITS.valueBytes) {
    return { end: failed("schema", `The results of ${name} are over ${LIMITS.valueBytes} bytes.`) };
  }
  const results = new Map(
    ended.map(({ spec, outcome }) => [spec.name, context.read(outcome.output)]),
  );
  return { end: done(context.keep(gather(results))) };
}
