// An idempotency key keeps one call from taking effect twice. This file keeps a second call from doing
// the same thing again, as when a model repeats itself or a user regenerates a reply.

import type { HarnessContext } from "../../harness/run-context.ts";
import { approverOf } from "../../harness/tool/approval.ts";
import type { CallRecord } from "../../harness/tool/call-log.ts";
import {
  callsByTool,
  describeWrites,
  fingerprintOf,
  standingWrites,
  stands,
  viewOfCalls,
} from "../../harness/tool/call-log.ts";
import type { Call, CallCheck, Demand, Opinion } from "../../harness/tool/checks.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import { seqOfAsk } from "../../run/decide.ts";
import { failed } from "../../run/events.ts";
import { isWithin } from "../../run/tree.ts";
import type { Ref, Values } from "../../run/values.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, textOf } from "../../util/text.ts";

/** The call needs an approval that tells of the earlier one, which ended at `seq`. */
type Earlier = { sentence: string; seq: number };

export const repeatCheck: CallCheck = {
  // This runs before the tool's rules. They would refuse many repeats too, but would not tell the
  // model that its call has already been made.
  isEarly: true,

  next(call, context) {
    const { tool, state } = call;
    const { spec } = state;
    const mayRepeat = tool.effect !== "read" && ("send" in tool.action || tool.action.isOneWrite);
    if (!mayRepeat || tool.repeatable || spec.undoes) return "pass";
    // A graph's author chose its nodes, so only a model's call can be a repeat by its arguments.
    const isModelCall = spec.position !== undefined;
    const found =
      (isModelCall ? sameCallOf(call, context) : undefined) ?? replacedCallOf(spec.tool, context);
    if (!found) return "pass";
    if (typeof found === "string" || !("sentence" in found)) return found;
    const needs: Demand = {
      for: approverOf(tool, context) ?? "user",
      lead: found.sentence,
      fields: { repeats: true, earlier: found.sentence },
      isMetBy: ({ id, repeats }) => Boolean(repeats) && seqOfAsk(id) > found.seq,
    };
    return { needs };
  },
};

const fingerprintsOf = (
  tool: string,
  forms: (Ref | undefined)[],
  { read }: Pick<Values, "read">,
): string[] => forms.flatMap((args) => (args === undefined ? [] : fingerprintOf(tool, read(args))));

/** Arguments are read only once a tool's calls are compared. */
const callsByArguments = viewOfCalls(
  () => new Map<string, CallRecord[]>(),
  (index, call, values) => {
    for (const key of fingerprintsOf(call.tool, [call.args, call.proposed], values)) {
      index.set(key, [...(index.get(key) ?? []), call]);
    }
  },
);

function sameCallOf(
  { state, isDue, tool: called }: Call,
  context: HarnessContext,
): Earlier | Opinion | undefined {
  // An earlier call of the round may yet write, and so change what becomes of this one.
  const refuse = (code: string, message: string): Opinion =>
    isDue ? { end: failed(code, message) } : "wait";
  const { tool, input } = state.spec;
  const own = fingerprintsOf(tool, [state.args, input], context);
  const isSame = (...forms: (Ref | undefined)[]): boolean =>
    fingerprintsOf(tool, forms, context).some((each) => own.includes(each));
  // `writing` is not enough here. It lacks a call that waits for approval, and a call that runs a
  // graph.
  const { runs, asking, writing } = context;
  const busy = "send" in called.action ? [...writing, ...asking.values()] : runs.values();
  for (const run of busy) {
    const other = toolStateOf(run);
    const isUnsettled = other?.spec.tool === tool && (other.attempts > 0 || run.ask);
    if (isUnsettled && run.path !== context.path && isSame(other.args, other.spec.input))
      return { awaits: "end", of: run.path };
  }

  const index = callsByArguments(
    callsByTool(context.shared.calls, context).get(tool) ?? [],
    context,
  );
  const same = own.flatMap((key) => index.get(key) ?? []).sort((a, b) => a.seq - b.seq);
  if (same.some(({ isDenied, seq }) => isDenied && seq > state.startSeq)) {
    return refuse("denied", "The same call was not approved, so this one was not made.");
  }
  const earlier = same.findLast((call) => writesOf(call, context).length > 0);
  if (!earlier) return undefined;
  const isNewlyWanted =
    context.shared.repeats.saidSeq > earlier.seq || standingWrites(context, earlier.seq).length > 0;
  if (isNewlyWanted) {
    return { sentence: "This has already been done, and would be done again.", seq: earlier.seq };
  }
  const result = earlier.ok
    ? `It gave: ${clip(textOf(context.read(earlier.result)), LIMITS.quoteBytes)}`
    : describeWrites(writesOf(earlier, context), context);
  const told = `This call was not sent, because the same one has already been made. ${result}`;
  return refuse("repeat", told);
}

/**
 * The writes of a call that are still in effect: the call itself or, if it ran a graph, the writes
 * within that graph.
 */
function writesOf(call: CallRecord, context: HarnessContext): CallRecord[] {
  if (call.isWrite) return stands(call, context) ? [call] : [];
  const action = context.config.catalog[call.tool]?.action;
  if (!action || "send" in action) return [];
  return standingWrites(context).filter(
    ({ turn, path }) => turn === call.turn && isWithin(path, call.path),
  );
}

/** A turn that replaces another may word the same payment differently, so any call of that tool counts. */
function replacedCallOf(tool: string, context: HarnessContext): Earlier | undefined {
  const { replaced, replacingSince = Infinity } = context.shared.repeats;
  const hidden = replaced
    .filter(({ to }) => to >= replacingSince)
    .flatMap(({ from, to }) => standingWrites(context, from).filter(({ seq }) => seq < to))
    .findLast((write) => write.tool === tool);
  if (!hidden) return undefined;
  const args = clip(JSON.stringify(context.read(hidden.args)), LIMITS.quoteBytes);
  return {
    sentence: `This has already been done with ${args}, which still stands.`,
    seq: hidden.seq,
  };
}
