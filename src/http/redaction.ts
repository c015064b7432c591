// `redactInput` is applied here, as a request arrives, so that nothing further in ever has the original.

import type { Redaction } from "../harness/config.ts";
import { redact } from "../harness/redact.ts";
import { isObject } from "../util/json.ts";
import type { Places, Uploads } from "./uploads.ts";

export const inInput: Places = (body) => [
  [body, "input"],
  [body, "metadata"],
  [body, "context"],
];

/** Masks the values at these places of a body, and has the names and texts of its files masked too. */
export function redactAt(places: ReturnType<Places>, uploads: Uploads, rules: Redaction[]): void {
  uploads.redaction = rules;
  for (const [holder, key] of places) {
    if (isObject(holder) && holder[key] !== undefined) holder[key] = redact(holder[key], [], rules);
  }
}
