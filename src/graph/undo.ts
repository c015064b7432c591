// A node that succeeds notes its `undo` in the task's shared state. A graph that ends any way but `done` first runs those that
// were noted within it, the last first. That takes in its finished subgraphs, since their paths lie within its own.

import type { ToolSpec } from "../harness/tool/state.ts";
import { done, type Outcome, type Spec } from "../run/events.ts";
import type { Kind } from "../run/kind.ts";
import { NOTHING, type Ref } from "../run/values.ts";
import type { GraphContext } from "./config.ts";

/** The call that would undo one visit to a node. `problem` says why its arguments could not be worked out. */
export type UndoCall = { tool: string } & (
  | { input: Ref; problem?: undefined }
  | { input?: undefined; problem: string }
);

/** `of` is the path of that visit, and `seq` that of the event which noted it. */
export type PendingUndo = UndoCall & { of: string; seq: number };

export type UndoSpec = Spec & PendingUndo & { kind: "undo" };

declare module "../run/events.ts" {
  interface EventMap {
    "undo.noted": { undo: UndoCall };
    /** The graph begins to undo its work, and will then end with this outcome. */
    "graph.unwinding": Outcome;
  }
  interface Kinds {
    undo: { spec: UndoSpec; input: undefined; output: unknown };
  }
}

declare module "../harness/run-context.ts" {
  interface SharedState {
    /** What the open turn would have to undo, in the order in which it was done. */
    undos: PendingUndo[];
  }
}

/** The undo that a graph must run next. The graph began at `sinceSeq`, so nothing older can be its own. */
export function nextUndo(
  { shared: { undos }, path }: GraphContext,
  sinceSeq: number,
): UndoSpec | undefined {
  const latest = undos.findLast(({ seq, of }) => seq < sinceSeq || of.startsWith(`${path}/`));
  return latest && latest.seq > sinceSeq ? { ...latest, kind: "undo", name: ":undo" } : undefined;
}

interface State {
  spec: UndoSpec;
  /** How the latest call ended. It is cleared when staff ask for another. */
  outcome?: Outcome;
  isSkipped?: boolean;
}

/** Makes one undo's call, and asks staff for as long as that fails. */
export const undoRun: Kind<UndoSpec, State, GraphContext> = {
  isUnbudgeted: true,

  init(spec, { shared: { undos } }) {
    undos.splice(
      undos.findLastIndex(({ seq }) => seq === spec.seq),
      1,
    );
    return { spec };
  },

  fold(state, signal) {
    if (signal.type === "child.ended") state.outcome = signal.outcome;
    if (signal.type !== "answered") return;
    if (signal.answer.decision === "skip") state.isSkipped = true;
    else state.outcome = undefined;
  },

  next({ spec: { tool, input, problem, of }, outcome, isSkipped }, context) {
    if (context.occupied) return undefined;
    if (outcome?.status === "done") return { end: done(outcome.output) };
    if (isSkipped)
      return {
        end: {
          status: "cancelled",
          reason: { code: "skipped", message: "Staff skipped it." },
          output: NOTHING,
        },
      };
    if (input !== undefined && !outcome) {
      const call: ToolSpec = { kind: "tool", name: tool, tool, input, undoes: of };
      return { start: call };
    }
    const message = `${of} could not be undone with ${tool}. ${problem ?? outcome?.reason.message}`;
    return {
      ask: { kind: "undo", for: "staff", message, decisions: ["retry", "skip"], tool, args: input },
    };
  },
};
