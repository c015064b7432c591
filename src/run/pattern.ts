import { RE2JS } from "re2js";
import { attempt, type Result } from "./json.ts";
import { memo } from "./memo.ts";

/**
 * Compiles a pattern from a config. It meets text from users and models, so it runs on RE2, which
 * never backtracks, and has no look-around or back-references.
 */
export const compilePattern: (source: string) => Result<RE2JS> = memo(200, (source) =>
  attempt(() => RE2JS.compile(RE2JS.translateRegExp(source))),
);
