import { allowances, type Bounds, type Budget, leftOf } from "./budget.ts";
import type { Context, View } from "./kind.ts";
import { lineage, type Run } from "./tree.ts";

export type RunBudget = Budget & Bounds & { run: Run };

/** The budgets over a run, innermost first. */
export function budgetsOver(run: Run, context: Context): RunBudget[] {
  const budgets: RunBudget[] = [];
  for (const each of lineage(run)) {
    const bounds = each.kind.bounds?.(each.state, context);
    if (bounds) budgets.push({ ...bounds, account: each.account, run: each });
  }
  return budgets;
}

export function viewOf(run: Run, context: Context): View {
  const { parent } = run;
  return {
    ...context,
    path: run.path,
    startedAt: run.startedAt,
    stopping: run.stop,
    occupied: Boolean(run.call || run.ask) || run.children.size > 0,
    children: run.children.size,
    first: !parent || parent.children.values().next().value === run,
    left: () => leftOf(budgetsOver(run, context), context.now),
    allowances: (code) => allowances(run.account, code),
    borrow: <Loan>() =>
      parent?.kind.lend?.(parent.state, viewOf(parent, context), run.spec) as Loan,
  };
}
