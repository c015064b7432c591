import type { VNode } from "preact";
import type { Left, TracedRun, Usage } from "../api/shapes.ts";
import { count, dollars } from "../format.ts";

interface Measure {
  name: keyof Left;
  title: string;
  of(usage: Usage): number;
  show(amount: number): string;
}

const MEASURES: Measure[] = [
  { name: "modelCalls", title: "Model calls", of: (usage) => usage.modelCalls, show: count },
  { name: "toolCalls", title: "Tool calls", of: (usage) => usage.toolCalls, show: count },
  {
    name: "tokens",
    title: "Tokens",
    of: (usage) => usage.inputTokens + usage.outputTokens,
    show: count,
  },
  { name: "costUsd", title: "Cost", of: (usage) => usage.costUsd, show: dollars },
];

/** What the task has spent, against the nearer of its own limit and that of its latest turn. */
export function Budget({ usage, turns }: { usage: Usage; turns: TracedRun[] }): VNode {
  const turn = turns.at(-1);
  const top = turn?.children.findLast((run) => run.limits);
  const isUnpriced = usage.costUsd === 0 && usage.outputTokens > 0;
  const budgets = [
    { scope: "task", run: turn, usage },
    { scope: "turn", run: top, usage: top?.usage ?? usage },
  ];
  return (
    <section class="budget" aria-label="Budget">
      {MEASURES.map(({ name, title, of, show }) => {
        const [nearest] = budgets
          .flatMap(({ scope, run, usage }) => {
            const limit = (run?.limits?.[name] ?? 0) * (1 + (run?.continued?.[name] ?? 0));
            return limit ? { scope, limit, spent: of(usage) } : [];
          })
          .sort((one, other) => other.spent / other.limit - one.spent / one.limit);
        const share = nearest ? Math.min(1, nearest.spent / nearest.limit) : 0;
        return (
          <div key={name} class="card">
            <p class="line">
              <span class="quiet small grow">{title}</span>
              <b>{name === "costUsd" && isUnpriced ? "no price" : show(of(usage))}</b>
            </p>
            <div class="track" data-status={share >= 0.8 ? "stopped" : "open"}>
              <span style={{ width: `${share * 100}%` }} />
            </div>
            <p class="quiet small">
              {nearest
                ? `${show(nearest.spent)} of ${show(nearest.limit)} this ${nearest.scope}`
                : "No limit"}
            </p>
          </div>
        );
      })}
    </section>
  );
}
