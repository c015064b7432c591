import { RE2JS } from "re2js";
import { catching, type Result } from "../util/json.ts";
import { memo } from "../util/memo.ts";

/**
 * Compiles a pattern from a config. It meets text from users and models, so it runs on RE2, which
 * never backtracks, and has no look-around or back-references.
 */
export const compilePattern: (source: string) => Result<RE2JS> = memo(200, (source) =>
  catching(() => RE2JS.compile(RE2JS.translateRegExp(source))),
);
