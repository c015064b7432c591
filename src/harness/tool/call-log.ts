import type { Event, Reason } from "../../run/events.ts";
import type { FoldContext } from "../../run/kind.ts";
import { isWithin, parentPath, ROOT } from "../../run/tree.ts";
import { lazily, NOTHING, type Ref, type Values } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import { canonical, type Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, digest, paragraphs, textOf } from "../../util/text.ts";
import type { HarnessContext } from "../run-context.ts";
import type { ToolState } from "./state.ts";

export interface CallRecord {
  tool: string;
  args: Ref;
  /** Staff changed the arguments when they approved. */
  isEdited?: true;
  isInherited?: true;
  undoes?: string;
  ok: boolean;
  result: Ref;
  /** What the tool said in words beside its result. Only a model is given it. */
  text?: Ref;
  seq: number;
  turn: number;
  path: string;
}

/** Every write that left the task, and the latest of all other calls. */
export interface CallLog {
  writes: CallRecord[];
  reads: CallRecord[];
}

export function recordCall(
  context: FoldContext<HarnessContext>,
  state: ToolState,
  ended: Event<"run.ended">,
): void {
  const ok = ended.status === "done";
  const { writes, reads } = context.memory.calls;
  const log = (state.effect ?? "read") === "read" ? reads : writes;
  log.push({
    tool: state.spec.tool,
    args: state.args,
    isEdited: state.isEdited || undefined,
    isInherited: state.isInherited,
    undoes: state.spec.undoes,
    ok,
    result: ok ? ended.output : NOTHING,
    text: ok ? state.text : undefined,
    seq: ended.seq,
    turn: ended.turn,
    path: required(ended.path, "the path of a call"),
  });
  if (reads.length > LIMITS.rememberedReads) reads.shift();
}

/** Equal for two calls that ask the same of the same tool. */
export const fingerprintOf = (tool: string, args: Json): string => digest(canonical([tool, args]));

/** Calls as expressions see them. */
export const callsInScope = (calls: CallRecord[], values: Pick<Values, "read">): object[] =>
  calls.map((call) => callInScope(call, values));

const inScope = new WeakMap<CallRecord, object>();

function callInScope(call: CallRecord, values: Pick<Values, "read">): object {
  const { tool, ok, args, result } = call;
  const shown = inScope.get(call) ?? lazily({ tool, ok }, Object.entries({ args, result }), values);
  inScope.set(call, shown);
  return shown;
}

/** Writes that are older than every remembered read keep their places for good, so they are listed once. */
const settled = new WeakMap<CallLog, object[]>();

/** The whole log as expressions see it, oldest first. */
export function logInScope(log: CallLog, values: Pick<Values, "read">): object[] {
  const { writes, reads } = log;
  const oldest = settled.get(log) ?? [];
  settled.set(log, oldest);
  const later = [...writes.slice(oldest.length), ...reads].sort((a, b) => a.seq - b.seq);
  const firstRead = reads[0] ? later.indexOf(reads[0]) : later.length;
  for (const write of later.slice(0, firstRead)) oldest.push(callInScope(write, values));
  return oldest.concat(callsInScope(later.slice(firstRead), values));
}

const LISTED_WRITES = 50;

/** Leaves out each undo, and whatever it took back. */
function standing(writes: CallRecord[]): CallRecord[] {
  const undone = new Set(writes.flatMap(({ turn, undoes }) => (undoes ? `${turn} ${undoes}` : [])));
  const isUndone = (turn: number, path: string): boolean =>
    path !== ROOT && (undone.has(`${turn} ${path}`) || isUndone(turn, parentPath(path)));
  return undone.size === 0
    ? writes
    : writes.filter(({ turn, path, undoes }) => !undoes && !isUndone(turn, path));
}

/** Lists the writes that succeeded and still stand, so that whoever carries on does not make them again. */
export function describeWrites(writes: CallRecord[], { read }: Pick<Values, "read">): string {
  const made = standing(writes.filter((write) => write.ok));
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
  const inside = context.memory.calls.writes.filter(
    (write) => write.turn === context.turn && isWithin(write.path, path),
  );
  const writes = describeWrites(inside, context);
  // A run further in, such as a sub-agent's call, may have named the same writes already.
  if (reason.message.includes(writes)) return reason;
  return { ...reason, message: paragraphs(reason.message, writes) };
}
