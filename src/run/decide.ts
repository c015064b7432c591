import { admit, exhausted, leftOf, type Need, type Usage } from "./budget.ts";
import type { Ask, Fact, Outcome, Reason } from "./events.ts";
import type { Call, Context, View, Want } from "./kind.ts";
import { LIMITS } from "./limits.ts";
import { clip, digest } from "./text.ts";
import { childPath, type Run } from "./tree.ts";
import { NOTHING, type Ref } from "./values.ts";
import { budgetsOver, viewOf } from "./view.ts";

export type Move =
  { fact: Fact; path: string } | { call: Call; reserved: Partial<Usage> } | { abort: true } | Rest;

export interface Rest {
  /** Only at a `timer` does work resume by itself. `budget` is looked at again when a call ends. */
  awaits: "event" | "timer" | "budget" | "writes";
  wakeAt?: number;
}

const IDLE: Rest = { awaits: "event" };

/** What happens next to one run. Pure: the driver acts on the move, and replay compares it. */
export function decide(run: Run, context: Context): Move {
  const view = viewOf(run, context);
  const want =
    run.stop && !run.kind.effect?.(run.state)
      ? { end: { ...run.stop, output: partialOf(run, context) } }
      : run.kind.next(run.state, view);
  const move = want ? moveFor(want, run, view) : IDLE;
  if (!("awaits" in move)) return move;

  const due = askExpiry(run, context) ?? overtime(run, context);
  if (!due) return move;
  if (due.at <= context.now) return due.move();
  return { ...move, wakeAt: Math.min(due.at, move.wakeAt ?? Infinity) };
}

function moveFor(want: Want, run: Run, view: View): Move {
  if ("start" in want) {
    const path = childPath(run, want.start.name);
    return { fact: { type: "run.started", run: want.start }, path };
  }
  if ("ask" in want) return openAsk(run, want.ask, view);
  if ("end" in want) return end(run, want.end, view);
  if ("limit" in want) return reachLimit(run, want.limit, view);
  if ("awaits" in want) return want;
  if ("until" in want) return { awaits: "timer", wakeAt: want.until };
  if ("deadline" in want) return { awaits: "event", wakeAt: want.deadline };
  if ("note" in want) {
    return withinBudget(run, want.need, view, () => ({ fact: want.note, path: run.path }));
  }
  return withinBudget(run, want.call.need, view, (reserved) => ({ call: want.call, reserved }));
}

function end(run: Run, outcome: Outcome, view: View): Move {
  const { path, spec } = run;
  if (run.ask) return { fact: { type: "ask.closed", askId: run.ask.id }, path };
  if (run.call) return { abort: true };
  if (run.children.size > 0) {
    const allStopping = run.children.values().every((child) => child.stop);
    return allStopping ? IDLE : { fact: { type: "children.stopping" }, path };
  }
  const about = { kind: spec.kind, name: spec.name, callId: run.kind.callId?.(view) };
  return { fact: { type: "run.ended", ...about, ...outcome }, path };
}

function withinBudget(
  run: Run,
  need: Need | undefined,
  context: Context,
  go: (share: Partial<Usage>) => Move,
): Move {
  if (!need) return go({});
  const admission = admit(budgetsOver(run, context), need, context.now);
  if ("share" in admission) return go(admission.share);
  if ("wait" in admission) return { awaits: "budget" };
  return reachLimit(admission.over.run, admission.reason, context);
}

/** One ask, or one stop, serves everything that the limit bounds. */
function reachLimit(bounded: Run, reason: Reason, context: Context): Move {
  if (bounded.ask || bounded.stop) return IDLE;
  const onLimit = budgetsOver(bounded, context).find((budget) => budget.onLimit)?.onLimit;
  if (onLimit !== "ask") {
    return { fact: { type: "run.stopping", status: "stopped", reason }, path: bounded.path };
  }
  const ask: Omit<Ask, "id"> = {
    kind: "limit",
    for: "staff",
    message: reason.message,
    decisions: ["continue", "stop"],
    reason,
    data: partialOf(bounded, context),
  };
  return openAsk(bounded, ask, context);
}

function openAsk(run: Run, ask: Omit<Ask, "id">, { taskKey, seq }: Context): Move {
  const id = `${digest(`${taskKey} ${seq}`).slice(0, 12)}-${seq}`;
  const message = clip(ask.message, LIMITS.messageBytes);
  return { fact: { type: "ask.opened", ask: { id, ...ask, message } }, path: run.path };
}

/** The `seq` of the event that opened an ask, so that a closed one can be found again. */
export const seqOfAsk = (askId: string): number => Number(askId.split("-")[1]);

/** What a run has so far or, if that is nothing yet, what its first child has. */
function partialOf(run: Run, context: Context): Ref {
  if (!run.kind.partial) return NOTHING;
  const [child] = run.children;
  const own = run.kind.partial(run.state, viewOf(run, context));
  return own === NOTHING && child ? partialOf(child, context) : own;
}

interface Due {
  at: number;
  move(): Move;
}

const ON_EXPIRY = { approval: "reject", limit: "stop", question: "expire" };

function askExpiry({ ask, path }: Run, { config }: Context): Due | undefined {
  if (!ask || ask.kind === "outcome" || !config.askTimeoutSeconds) return undefined;
  const fact: Fact = {
    type: "ask.answered",
    askId: ask.id,
    decision: ON_EXPIRY[ask.kind],
    note: "Nobody answered in time.",
  };
  return { at: ask.openedAt + config.askTimeoutSeconds * 1000, move: () => ({ fact, path }) };
}

/** When a call in flight uses up the last of a `seconds` limit over it. */
function overtime(run: Run, context: Context): Due | undefined {
  if (!run.call) return undefined;
  let first: Due | undefined;
  for (const budget of budgetsOver(run, context)) {
    const { seconds } = leftOf([budget], context.now);
    if (seconds === undefined || budget.run.ask || budget.run.stop) continue;
    const at = context.now + Math.ceil(seconds * 1000);
    const move = (): Move => reachLimit(budget.run, exhausted("seconds", budget), context);
    if (!first || at < first.at) first = { at, move };
  }
  return first;
}
