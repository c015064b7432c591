// An idempotency key keeps one call from taking effect twice. This file keeps a second call from doing
// the same thing again, as when a model repeats itself or a user regenerates a reply.

import type { Outcome } from "../../run/events.ts";
import { failed } from "../../run/events.ts";
import { isWithin } from "../../run/tree.ts";
import type { Ref, Values } from "../../run/values.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, textOf } from "../../util/text.ts";
import type { HarnessContext } from "../run-context.ts";
import type { CallRecord } from "./call-log.ts";
import { describeWrites, fingerprintOf, standingWrites, stands, viewOfCalls } from "./call-log.ts";
import type { ToolState } from "./state.ts";
import { writesUnderWay } from "./state.ts";
import type { Tool } from "./tool.ts";

export interface RepeatsMemory {
  /** The `seq` of the latest thing that the user or staff said, of those in the conversation. */
  saidSeq: number;
  /** The stretches of the journal that edits and regenerates have replaced, oldest first. */
  replaced: { from: number; to: number }[];
  /** The open turn takes the place of the last of them. */
  isReplacing?: boolean;
}

/** Notes that an edit or a regenerate, which is taken up at `to`, replaces everything from `from` on. */
export function noteReplaced(memory: RepeatsMemory, from: number, to: number): void {
  // To replace an edit is also to replace whatever that edit replaced.
  const swallowed = memory.replaced.filter((each) => each.to >= from);
  const start = Math.min(from, ...swallowed.map((each) => each.from));
  memory.replaced = [...memory.replaced.filter((each) => each.to < from), { from: start, to }];
  memory.isReplacing = true;
}

export type Repeat =
  /** The same call is under way or is being asked about, and its outcome decides. */
  | { waitsFor: "write" | "ask" }
  /** The call must not be sent, and this is what its caller is told. */
  | { refusal: Outcome }
  /** The call needs an approval that tells of the earlier one, which ended at `seq`. */
  | { earlier: string; seq: number };

/** Says whether a call would do again what the task has done, and what must then become of it. */
export function repeatOf(
  state: ToolState,
  tool: Tool,
  context: HarnessContext,
): Repeat | undefined {
  const { spec } = state;
  const mayRepeat = tool.effect !== "read" && ("send" in tool.action || tool.action.isOneWrite);
  if (!mayRepeat || tool.repeatable || spec.undoes) return undefined;
  // A graph's author chose its nodes, so only a model's call can be a repeat by its arguments.
  const isModels = spec.position !== undefined;
  return (isModels ? sameCallOf(state, context) : undefined) ?? replacedCallOf(spec.tool, context);
}

const fingerprintsOf = (
  tool: string,
  forms: (Ref | undefined)[],
  { read }: Pick<Values, "read">,
): string[] => forms.flatMap((args) => (args === undefined ? [] : fingerprintOf(tool, read(args))));

/** The calls by tool. Arguments are read only once a tool's calls are compared. */
const callsByTool = viewOfCalls(
  () => new Map<string, CallRecord[]>(),
  (byTool, call) => byTool.get(call.tool)?.push(call) ?? byTool.set(call.tool, [call]),
);

const callsByArguments = viewOfCalls(
  () => new Map<string, CallRecord[]>(),
  (index, call, values) => {
    for (const key of fingerprintsOf(call.tool, [call.args, call.proposed], values)) {
      index.set(key, [...(index.get(key) ?? []), call]);
    }
  },
);

function sameCallOf(state: ToolState, context: HarnessContext): Repeat | undefined {
  const { tool, input } = state.spec;
  const own = fingerprintsOf(tool, [state.args, input], context);
  const isSame = (...forms: (Ref | undefined)[]): boolean =>
    fingerprintsOf(tool, forms, context).some((each) => own.includes(each));
  const isUnsettled = writesUnderWay(context.writing).some(
    ({ spec, args }) => spec.tool === tool && isSame(args, spec.input),
  );
  if (isUnsettled) return { waitsFor: "write" };
  // Two equal calls of one reply would otherwise put the same question twice.
  const isAsked = (): boolean =>
    context.asking.values().some(({ ask }) => ask?.tool === tool && isSame(ask.args));
  if (!context.first && isAsked()) return { waitsFor: "ask" };

  const index = callsByArguments(
    callsByTool(context.memory.calls, context).get(tool) ?? [],
    context,
  );
  const same = own.flatMap((key) => index.get(key) ?? []).sort((a, b) => a.seq - b.seq);
  if (same.some(({ isDenied, seq }) => isDenied && seq > state.startSeq)) {
    return {
      refusal: failed("denied", "The same call was not approved, so this one was not made."),
    };
  }
  const earlier = same.findLast((call) => writesOf(call, context).length > 0);
  if (!earlier) return undefined;
  const isNewlyWanted =
    context.memory.repeats.saidSeq > earlier.seq || standingWrites(context, earlier.seq).length > 0;
  if (isNewlyWanted) {
    return { earlier: "This has already been done, and would be done again.", seq: earlier.seq };
  }
  const result = earlier.ok
    ? `It gave: ${clip(textOf(context.read(earlier.result)), LIMITS.quoteBytes)}`
    : describeWrites(writesOf(earlier, context), context);
  const told = `This call was not sent, because the same one has already been made. ${result}`;
  return { refusal: failed("repeat", told) };
}

/** What stands of a call: the call itself or, if it ran a graph, the writes within that. */
function writesOf(call: CallRecord, context: HarnessContext): CallRecord[] {
  if (call.isWrite) return stands(call, context) ? [call] : [];
  const action = context.config.catalog[call.tool]?.action;
  if (!action || "send" in action) return [];
  return standingWrites(context).filter(
    ({ turn, path }) => turn === call.turn && isWithin(path, call.path),
  );
}

/** A turn that replaces another may word the same payment differently, so any call of that tool counts. */
function replacedCallOf(tool: string, context: HarnessContext): Repeat | undefined {
  const { replaced, isReplacing } = context.memory.repeats;
  const stretch = isReplacing ? replaced.at(-1) : undefined;
  const hidden =
    stretch &&
    standingWrites(context, stretch.from).findLast(
      (write) => write.tool === tool && write.seq < stretch.to,
    );
  if (!hidden) return undefined;
  const args = clip(JSON.stringify(context.read(hidden.args)), LIMITS.quoteBytes);
  return {
    earlier: `This has already been done with ${args}, which still stands.`,
    seq: hidden.seq,
  };
}
