import { required } from "../util/assert.ts";
import { LIMITS } from "../util/limits.ts";
import { clip, digest } from "../util/text.ts";
import { admit, exhausted, leftOf, type Need, type Usage } from "./budget.ts";
import { budgetsOver, runContextOf } from "./context.ts";
import type { Ask, EventBody, Outcome, Reason } from "./events.ts";
import { firstOf } from "./feature.ts";
import type { Attempt, Intent, RunContext, TurnContext } from "./kind.ts";
import { childPath, lineage, type Run } from "./tree.ts";
import { NOTHING, type Ref } from "./values.ts";

export type Move =
  | { record: EventBody; path: string }
  | { attempt: Attempt; reserved: Partial<Usage> }
  | { abort: true }
  | Rest;

export interface Rest {
  /**
   * What the run waits for. Only at a `timer` does work resume by itself. A run that awaits
   * `budget` is asked again when a call ends.
   */
  awaits: "event" | "timer" | "budget" | "writes" | "end";
  /** The path of the run whose end it awaits. */
  of?: string;
  wakeAt?: number;
}

export const IDLE: Rest = { awaits: "event" };

/**
 * Decides one run's next move. It is pure: the driver acts on the move, and replay compares it with
 * the journal.
 */
export function decide(run: Run, turn: TurnContext): Move {
  if (lineage(run).some((each) => isHeld(each, turn))) return IDLE;
  const move = ownMove(run, turn);
  return firstOf(turn.features, (feature) => feature.overrule?.(run, move, turn)) ?? move;
}

function ownMove(run: Run, turn: TurnContext): Move {
  const context = runContextOf(run, turn);
  const intent =
    run.stop && !run.kind.effect?.(run.state)
      ? { end: { ...run.stop, output: partialOf(run, turn) } }
      : run.kind.next(run.state, context);
  const move = intent ? moveFor(intent, run, context) : IDLE;
  if (!("awaits" in move)) return move;

  // A run that has a deadline of its own, such as a node's timeout, decides how long its ask stays open.
  const expiry = intent && "deadline" in intent ? undefined : askExpiry(run, turn);
  const due = expiry ?? overtime(run, turn);
  if (!due) return move;
  if (due.at <= turn.now) return due.move();
  return { ...move, wakeAt: Math.min(due.at, move.wakeAt ?? Infinity) };
}

const isHeld = ({ spec, parent, stop, isSuspended }: Run, turn: TurnContext): boolean =>
  !stop && Boolean(isSuspended || parent?.kind.holdsBack?.(spec, turn));

function moveFor(intent: Intent, run: Run, context: RunContext): Move {
  if ("start" in intent) {
    const path = childPath(run, intent.start.name);
    return { record: { type: "run.started", run: intent.start }, path };
  }
  if ("ask" in intent) return openAsk(run, intent.ask, context);
  if ("end" in intent) return end(run, intent.end, context);
  if ("limit" in intent) return reachLimit(run, intent.limit, context);
  if ("awaits" in intent) return intent;
  if ("until" in intent) return { awaits: "timer", wakeAt: intent.until };
  if ("deadline" in intent) return { awaits: "event", wakeAt: intent.deadline };
  if ("note" in intent) {
    return withinBudget(run, intent.need, context, () => ({ record: intent.note, path: run.path }));
  }
  return withinBudget(run, intent.attempt.need, context, (reserved) => ({
    attempt: intent.attempt,
    reserved,
  }));
}

function end(run: Run, outcome: Outcome, context: RunContext): Move {
  const { path, spec } = run;
  if (run.ask) return { record: { type: "ask.closed", askId: run.ask.id }, path };
  if (run.attempt) return { abort: true };
  if (run.children.size > 0) {
    const allStopping = run.children.values().every((child) => child.stop);
    return allStopping ? IDLE : { record: { type: "children.stopping" }, path };
  }
  const last = run.kind.beforeEnd?.(run.state, outcome, context);
  if (last) return moveFor(last, run, context);
  const about = { kind: spec.kind, name: spec.name, callId: run.kind.callId?.(context) };
  return { record: { type: "run.ended", ...about, ...outcome }, path };
}

export const isAboutCall = (ask: Ask | undefined): boolean =>
  ask?.kind === "approval" || ask?.kind === "outcome" || ask?.kind === "undo";

function withinBudget(
  run: Run,
  need: Need | undefined,
  turn: TurnContext,
  go: (share: Partial<Usage>) => Move,
): Move {
  if (!need) return go({});
  const admission = admit(budgetsOver(run, turn), need, turn.now);
  if ("share" in admission) return go(admission.share);
  if ("wait" in admission) return { awaits: "budget" };
  return reachLimit(stoppedFor(run, admission.over.run, turn), admission.reason, turn);
}

/** The run that must stop when `run` meets the limit of `bounded`. */
export function stoppedFor(run: Run, bounded: Run, turn: TurnContext): Run {
  const isBeside = (each: Run): boolean => Boolean(each.kind.isBeside?.(each.state, turn));
  return required(
    lineage(run).find((each) => each === bounded || isBeside(each)),
    "a run with that limit",
  );
}

/**
 * Stops the run whose limit was reached, or asks staff about it. This is done once, however many of
 * its descendants meet the limit.
 */
function reachLimit(bounded: Run, reason: Reason, turn: TurnContext): Move {
  if (bounded.ask || bounded.stop) return IDLE;
  const onLimit = budgetsOver(bounded, turn).find((budget) => budget.onLimit)?.onLimit;
  if (onLimit !== "ask" || bounded.kind.isBeside?.(bounded.state, turn)) {
    return { record: { type: "run.stopping", status: "stopped", reason }, path: bounded.path };
  }
  const ask: Omit<Ask, "id"> = {
    kind: "limit",
    for: "staff",
    message: reason.message,
    decisions: ["continue", "stop"],
    reason,
    data: partialOf(bounded, turn),
  };
  return openAsk(bounded, ask, turn);
}

function openAsk(
  run: Run,
  asked: Omit<Ask, "id">,
  { taskKey, seq, now, config }: TurnContext,
): Move {
  const id = `${digest(`${taskKey} ${seq}`).slice(0, 12)}-${seq}`;
  const message = clip(asked.message, LIMITS.messageBytes);
  const ask = { id, ...asked, message, expiresAt: expiryOf(asked, now, config) };
  return { record: { type: "ask.opened", ask }, path: run.path };
}

/** When an ask that opens at this time expires. One about a write in doubt or an undo never does. */
function expiryOf(
  ask: Omit<Ask, "id">,
  openedAt: number,
  { askTimeoutSeconds }: TurnContext["config"],
): number | undefined {
  if (ask.kind === "outcome" || ask.kind === "undo") return undefined;
  if (ask.expiresAt) return ask.expiresAt;
  if (askTimeoutSeconds) return openedAt + askTimeoutSeconds * 1000;
  return ask.kind === "approval" && ask.for === "user"
    ? openedAt + LIMITS.userApprovalMs
    : undefined;
}

/** Returns the `seq` of the event that opened an ask, so that a closed ask can still be found. */
export const seqOfAsk = (askId: string): number => Number(askId.split("-")[1]);

/** Returns a run's output so far or, if it has none yet, that of its first open child. */
function partialOf(run: Run, turn: TurnContext): Ref {
  if (!run.kind.partial) return NOTHING;
  const [child] = run.children;
  const own = run.kind.partial(run.state, runContextOf(run, turn));
  return own === NOTHING && child ? partialOf(child, turn) : own;
}

interface Due {
  at: number;
  move(): Move;
}

const ON_EXPIRY: Partial<Record<Ask["kind"], string>> = {
  approval: "reject",
  limit: "stop",
  question: "expire",
  client: "expire",
};

function askExpiry({ ask, path }: Run, { config }: TurnContext): Due | undefined {
  const at = ask && expiryOf(ask, ask.openedAt, config);
  const decision = ask && ON_EXPIRY[ask.kind];
  if (!at || !decision) return undefined;
  const body: EventBody = {
    type: "ask.answered",
    askId: ask.id,
    decision,
    note: "Nobody answered in time.",
  };
  return { at, move: () => ({ record: body, path }) };
}

/** Finds when the run's attempt in flight will use up the first `seconds` limit over it. */
function overtime(run: Run, turn: TurnContext): Due | undefined {
  if (!run.attempt) return undefined;
  let first: Due | undefined;
  for (const budget of budgetsOver(run, turn)) {
    const { seconds } = leftOf([budget], turn.now);
    if (seconds === undefined || budget.run.ask || budget.run.stop) continue;
    const at = turn.now + Math.ceil(seconds * 1000);
    const move = (): Move =>
      reachLimit(stoppedFor(run, budget.run, turn), exhausted("seconds", budget), turn);
    if (!first || at < first.at) first = { at, move };
  }
  return first;
}
