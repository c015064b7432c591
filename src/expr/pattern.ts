import type { RE2JS } from "re2js";
import { catching, type Result } from "../util/json.ts";
import { memo } from "../util/memo.ts";
import { loadRe2 } from "./re2.cjs";

/**
 * Compiles a pattern from a config. It meets text from users and models, so it runs on RE2, which
 * never backtracks, and has no look-around or back-references.
 */
export const compilePattern: (source: string) => Result<RE2JS> = memo(200, (source) => {
  const re2 = loadRe2();
  return catching(() => re2.compile(re2.translateRegExp(source)));
});
