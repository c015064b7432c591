// An answer travels between objects in one message, whose size Cloudflare limits, so views cut what
// would not fit.

import { bytesOf, type Ref, type Values } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, jsonBytes, textOf } from "../../util/text.ts";

/** A value, or its beginning as text if it is large. */
export const preview = (value: Json, maxBytes: number = LIMITS.listedValueBytes): Json =>
  jsonBytes(value) <= maxBytes ? value : clip(textOf(value), maxBytes);

/** Reads values as a view shows them: whole if they have at most `maxBytes`, and else as a preview. */
export const excerpting = (
  { read }: Pick<Values, "read">,
  maxBytes: number = LIMITS.shownValueBytes,
): Pick<Values, "read"> => ({
  read: <T>(ref: Ref<T>): T =>
    bytesOf(ref) <= maxBytes ? read(ref) : (preview(read(ref) as Json) as T),
});
