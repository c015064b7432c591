// `last(tool)` and `called(tool)` look among a task's calls. A CEL function cannot see the scope, so each
// is given the variable `CALLS` as a hidden first argument.

import type { ASTNode } from "@marcbachmann/cel-js";
import type { JsonObject } from "../util/json.ts";

/** No expression can write this name. */
export const CALLS = "$calls";

/** A call that succeeded, to one of `tools`, whose arguments include `args`. */
export interface Wanted {
  tools: string[];
  args: JsonObject;
}

/** The value of `CALLS`. CEL knows a type by its class. */
export class CallLookup {
  /** Gives the latest call that is wanted. With `isLatestNeeded` false, any one will do. */
  readonly find: (wanted: Wanted, isLatestNeeded: boolean) => { result: unknown } | undefined;

  constructor(find: CallLookup["find"]) {
    this.find = find;
  }
}

export const LOOKUPS = {
  last(calls: CallLookup, wanted: Wanted): unknown {
    const found = calls.find(wanted, true);
    if (found) return found.result;
    const args = Object.keys(wanted.args).length > 0 ? ` with ${JSON.stringify(wanted.args)}` : "";
    throw new Error(`${wanted.tools.join(" or ")} has not been called successfully${args}`);
  },
  called: (calls: CallLookup, wanted: Wanted): boolean => calls.find(wanted, false) !== undefined,
};

/** The arguments of a node that calls `last` or `called`. */
export const lookupArgumentsOf = (node: ASTNode): ASTNode[] | undefined =>
  node.op === "call" && Object.hasOwn(LOOKUPS, node.args[0]) ? node.args[1] : undefined;
