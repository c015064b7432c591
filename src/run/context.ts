import { allowances, type Bounds, type Budget, leftOf } from "./budget.ts";
import { isKind } from "./events.ts";
import type { RunContext, TurnContext } from "./kind.ts";
import { budgetedLineage, lineage, type Run } from "./tree.ts";

export type RunBudget = Budget & Bounds & { run: Run };

/** The budgets over a run, innermost first. */
export function budgetsOver(run: Run, turn: TurnContext): RunBudget[] {
  const budgets: RunBudget[] = [];
  for (const each of budgetedLineage(run)) {
    const bounds = each.kind.bounds?.(each.state, turn);
    if (bounds)
      budgets.push({
        limits: bounds.limits,
        onLimit: bounds.onLimit,
        account: each.account,
        run: each,
      });
  }
  return budgets;
}

export function runContextOf(run: Run, turn: TurnContext): RunContext {
  const { parent } = run;
  return {
    ...turn,
    path: run.path,
    startedAt: run.startedAt,
    stopping: run.stop,
    occupied: Boolean(run.attempt || run.ask) || run.children.size > 0,
    children: run.children.size,
    first: !parent || parent.children.values().next().value === run,
    isStoppingAbove: (kind) =>
      lineage(run)
        .drop(1)
        .some(({ spec, stop }) => stop && spec.kind === kind),
    left: () => leftOf(budgetsOver(run, turn), turn.now),
    allowances: (code) => allowances(run.account, code),
    inputOf: (kind) =>
      parent && isKind(run.spec, kind)
        ? parent.kind.childInputs?.(parent.state, runContextOf(parent, turn))?.[kind]?.(run.spec)
        : undefined,
  };
}
