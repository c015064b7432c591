import type { Event, Reason } from "../../run/events.ts";
import type { FoldContext } from "../../run/kind.ts";
import { isWithin, parentPath, ROOT } from "../../run/tree.ts";
import { lazily, NOTHING, type Ref, type Values } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import { canonical, type Json } from "../../util/json.ts";
import { memoByObject } from "../../util/memo.ts";
import { clip, digest, paragraphs, textOf } from "../../util/text.ts";
import type { HarnessContext } from "../run-context.ts";
import type { ToolState } from "./state.ts";

export interface CallRecord {
  tool: string;
  args: Ref;
  /** The arguments as the caller gave them, if defaults or an edit by staff changed them. */
  proposed?: Ref;
  /** The call left the task, and may have changed something there. */
  isWrite?: true;
  /** A person refused to approve it. */
  isDenied?: true;
  /** Staff changed the arguments when they approved. */
  isEdited?: true;
  isInherited?: true;
  /** Its result came from the user, who could have made it up, so no rule sees that. */
  isUsersWord?: true;
  undoes?: string;
  ok: boolean;
  result: Ref;
  /** What the tool said in words beside its result. Only a model is given it. */
  text?: Ref;
  seq: number;
  turn: number;
  path: string;
}

/** What it takes to read the log of calls. */
export type CallsContext = Pick<HarnessContext, "shared" | "read">;

export function recordCall(
  context: FoldContext<HarnessContext>,
  state: ToolState,
  ended: Event<"run.ended">,
): void {
  const ok = ended.status === "done";
  const { args, spec } = state;
  context.shared.calls.push({
    tool: spec.tool,
    args,
    proposed: canonical(spec.input) === canonical(args) ? undefined : spec.input,
    isWrite: (state.effect ?? "read") !== "read" || undefined,
    isDenied: ended.reason?.code === "denied" || undefined,
    isEdited: state.isEdited || undefined,
    isInherited: state.isInherited,
    isUsersWord: state.isUsersWord,
    undoes: spec.undoes,
    ok,
    result: ok ? ended.output : NOTHING,
    text: ok ? state.text : undefined,
    seq: ended.seq,
    turn: ended.turn,
    path: required(ended.path, "the path of a call"),
  });
}

/**
 * Makes a view of the log of calls that is kept up to date. The log only grows, so each call is
 * looked at once, however often the view is read.
 */
export function viewOfCalls<View>(
  empty: () => View,
  add: (view: View, call: CallRecord, values: Pick<Values, "read">) => unknown,
): (calls: CallRecord[], values: Pick<Values, "read">) => View {
  const known = memoByObject((_calls: CallRecord[]) => ({ view: empty(), seen: 0 }));
  return (calls, values) => {
    const entry = known(calls);
    for (const call of calls.slice(entry.seen)) add(entry.view, call, values);
    entry.seen = calls.length;
    return entry.view;
  };
}

/** The calls that left the task and may have changed something, oldest first. */
export const writesIn = viewOfCalls(
  (): CallRecord[] => [],
  (writes, call) => call.isWrite && writes.push(call),
);

export const callsByTool = viewOfCalls(
  () => new Map<string, CallRecord[]>(),
  (byTool, call) => byTool.get(call.tool)?.push(call) ?? byTool.set(call.tool, [call]),
);

/** Equal for two calls that ask the same of the same tool. */
export const fingerprintOf = (tool: string, args: Json): string => digest(canonical([tool, args]));

/** Calls as expressions see them. */
export const callsInScope = (calls: CallRecord[], values: Pick<Values, "read">): object[] =>
  calls.map((call) => callInScope(call, values));

export const resultForRules = ({ isUsersWord, result }: CallRecord): Ref =>
  isUsersWord ? NOTHING : result;

const inScope = new WeakMap<CallRecord, object>();

function callInScope(call: CallRecord, values: Pick<Values, "read">): object {
  const { tool, ok, args } = call;
  const result = resultForRules(call);
  const shown = inScope.get(call) ?? lazily({ tool, ok }, Object.entries({ args, result }), values);
  inScope.set(call, shown);
  return shown;
}

/** The whole log as expressions see it, oldest first. */
export const logInScope = viewOfCalls(
  (): object[] => [],
  (shown, call, values) => shown.push(callInScope(call, values)),
);

const LISTED_WRITES = 50;

/** The visits to nodes that an undo has taken back, each as its turn and its path. */
const undoneIn = viewOfCalls(
  () => new Set<string>(),
  (undone, { ok, turn, undoes }) => ok && undoes && undone.add(`${turn} ${undoes}`),
);

/** Whether a call is a write that succeeded, is no undo, and has not been taken back by one. */
export function stands(call: CallRecord, context: CallsContext): boolean {
  const undone = undoneIn(context.shared.calls, context);
  const isUndone = (path: string): boolean =>
    path !== ROOT && (undone.has(`${call.turn} ${path}`) || isUndone(parentPath(path)));
  return Boolean(call.isWrite) && call.ok && !call.undoes && !isUndone(call.path);
}

/** The writes that stand, of the calls that ended after a `seq`. */
export function standingWrites(context: CallsContext, after = 0): CallRecord[] {
  const writes = writesIn(context.shared.calls, context);
  const first = 1 + writes.findLastIndex(({ seq }) => seq <= after);
  return writes.slice(first).filter((write) => stands(write, context));
}

/** Lists writes that stand, so that whoever carries on does not make them again. */
export function describeWrites(made: CallRecord[], { read }: Pick<Values, "read">): string {
  if (made.length === 0) return "";
  const brief = (ref: Ref): string => clip(textOf(read(ref)), 300);
  return [
    "These writes were made, and still stand:",
    ...(made.length > LISTED_WRITES ? [`- ${made.length - LISTED_WRITES} earlier ones`] : []),
    ...made
      .slice(-LISTED_WRITES)
      .map((write) => `- ${write.tool} ${brief(write.args)} gave ${brief(write.result)}`),
  ].join("\n");
}

/** Adds to a failure's message the writes that were made under this path in this turn. */
export function withWrites(
  reason: Reason,
  path: string,
  context: FoldContext<HarnessContext>,
): Reason {
  const inside = standingWrites(context).filter(
    (write) => write.turn === context.turn && isWithin(write.path, path),
  );
  const writes = describeWrites(inside, context);
  // A run further in, such as a sub-agent's call, may have named the same writes already.
  if (reason.message.includes(writes)) return reason;
  return { ...reason, message: paragraphs(reason.message, writes) };
}
