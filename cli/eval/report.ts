import { brief, table } from "../output.ts";
import type { Trial } from "./trial.ts";

/** How one variant fared. Rounds and cost are means over its trials. */
export interface Score {
  variant: string;
  passRate: number;
  /** The share of cases that passed in every one of their trials, which tau-bench calls pass^k. */
  alwaysPassRate: number;
  rounds: number;
  costUsd: number;
  cases: { name: string; passed: number; trials: Trial[] }[];
}

const hasPassed = ({ misses }: Trial): boolean => misses.length === 0;

export function scoreOf(variant: string, cases: { name: string; trials: Trial[] }[]): Score {
  const all = cases.flatMap(({ trials }) => trials);
  const mean = (of: (trial: Trial) => number): number =>
    all.reduce((sum, trial) => sum + of(trial), 0) / all.length;
  return {
    variant,
    passRate: mean((trial) => Number(hasPassed(trial))),
    alwaysPassRate: cases.filter(({ trials }) => trials.every(hasPassed)).length / cases.length,
    rounds: mean((trial) => trial.rounds),
    costUsd: mean((trial) => trial.costUsd),
    cases: cases.map(({ name, trials }) => ({
      name,
      passed: trials.filter(hasPassed).length,
      trials,
    })),
  };
}

export const percent = (share: number): string => `${Math.floor(share * 1000) / 10}%`;

/** A column for each variant, and then why each trial that failed did. */
export function reportOf(scores: Score[]): string {
  const row = (title: string, cell: (score: Score) => string): string[] => [
    title,
    ...scores.map(cell),
  ];
  const repeat = scores[0]?.cases[0]?.trials.length ?? 1;
  const always = row(`pass all ${repeat} times`, ({ alwaysPassRate }) => percent(alwaysPassRate));
  const rows = [
    row("", ({ variant }) => variant),
    ...(scores[0]?.cases ?? []).map(({ name }, index) =>
      row(brief(name), ({ cases }) => `${cases[index]?.passed}/${cases[index]?.trials.length}`),
    ),
    [],
    row("pass rate", ({ passRate }) => percent(passRate)),
    ...(repeat > 1 ? [always] : []),
    row("rounds a case", ({ rounds }) => rounds.toFixed(1)),
    row("cost a case", ({ costUsd }) => `$${costUsd.toFixed(5)}`),
  ];
  const failures = scores.flatMap(({ variant, cases }) =>
    cases.flatMap(({ name, trials }) =>
      trials
        .filter((trial) => !hasPassed(trial))
        .map(({ misses, taskId }) =>
          [`${brief(name)} (${variant})${taskId ? `, task ${taskId}` : ""}:`, ...misses].join(
            "\n  ",
          ),
        ),
    ),
  );
  return [table(rows), ...failures].join("\n\n");
}
