// What a typed line means, as a message or as the answer to an ask.

import type { ShownAsk } from "../../src/api/ask.ts";
import { error, isObject, type Json, ok, parseJson, type Result } from "../../src/util/json.ts";

/** A line is sent as JSON if it is that, and is an object or a list, or is wanted as other than text. */
export function valueIn(line: string, schema: Json | undefined): Json {
  const parsed = parseJson(line);
  const wantsJson = isObject(schema) ? schema.type !== "string" : /^[[{]/.test(line);
  return parsed.ok && wantsJson ? parsed.value : line;
}

/** What follows a decision is its value if it takes one, so that a slip in it cannot pass for a note. */
export function decisionIn(line: string, { kind, schema }: ShownAsk): Result<object> {
  if (kind === "question") return ok({ decision: "reply", value: valueIn(line, schema) });
  const [, word = "", rest] = /^(\S+)\s*(.+)?/.exec(line) ?? [];
  const decision = word.toLowerCase();
  if (!rest || !["approve", "happened", "result"].includes(decision))
    return ok({ decision, note: rest });
  const value = parseJson(rest);
  return value.ok
    ? ok({ decision, value: value.value })
    : error(`That is not JSON: ${value.message}`);
}
