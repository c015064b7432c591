import { z } from "zod";
import {
  addCounts,
  type Cell,
  type Counts,
  noCounts,
  type Tally,
  TIME_STEP,
} from "../task/views/tally.ts";
import type { Storage } from "../util/platform.ts";
import { DAY_MS, HOUR_MS, iso } from "../util/time.ts";

export const GROUPINGS = ["agent", "model", "tool", "configVersion"] as const;

export interface StatsQuery {
  from: number;
  to: number;
  by: (typeof GROUPINGS)[number];
  agent?: string;
}

const share = z.number().nullable();
const figuresSchema = z.object({
  turns: z.int(),
  completionRate: share.describe("Of turns: those that were done."),
  unaidedRate: share.describe("Of turns: those that were done with no ask for staff."),
  roundsPerTurn: share,
  modelCalls: z.int(),
  toolCalls: z.int().describe("Each call once, whether or not it was allowed to run."),
  toolSuccessRate: share,
  inputTokens: z.int(),
  cachedTokens: z.int(),
  outputTokens: z.int(),
  costUsd: z.number(),
  p50Ms: share,
  p95Ms: share,
  reasons: z.record(z.string(), z.int()).describe("Why turns were not done."),
});
export type Figures = z.infer<typeof figuresSchema>;

const seriesSchema = figuresSchema.extend({
  series: z.array(figuresSchema.extend({ at: z.iso.datetime() })),
});

export const statsSchema = z.object({
  from: z.iso.datetime(),
  to: z.iso.datetime(),
  by: z.enum(GROUPINGS),
  interval: z.enum(["hour", "day"]),
  total: seriesSchema,
  groups: z.array(seriesSchema.extend({ name: z.string() })),
});
export type StatsAnswer = z.infer<typeof statsSchema>;

type Row = { hour: number; agent: string; configVersion: string; cell: string };
type Series = Record<number, Counts>;

/** Figures on ended turns, kept by the hour. They outlive the tasks, and say nothing of any user. */
export class Stats {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  /**
   * Adds a turn to its hour. A tally may be delivered twice, so a turn that is known is skipped.
   */
  count({ taskId, turn, endedAt, agent, configVersion, cell }: Tally): void {
    const { exec, transaction } = this.#storage;
    const key = [floorTo(endedAt, HOUR_MS), agent, configVersion];
    if (exec("SELECT 1 FROM counted WHERE taskId = ? AND turn = ?", taskId, turn)[0]) return;
    const [row] = exec<Row>(
      "SELECT * FROM cells WHERE (hour, agent, configVersion) = (?, ?, ?)",
      ...key,
    );
    const sum: Cell = JSON.parse(row?.cell ?? "{}");
    addCounts(sum, cell);
    transaction(() => {
      exec("INSERT INTO counted VALUES (?, ?)", taskId, turn);
      exec("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)", ...key, JSON.stringify(sum));
    });
  }

  forget(taskId: string): void {
    this.#storage.exec("DELETE FROM counted WHERE taskId = ?", taskId);
  }

  query({ from: asked, to, by, agent }: StatsQuery): StatsAnswer {
    const from = floorTo(asked, HOUR_MS);
    const interval = to - asked > 3 * DAY_MS ? "day" : "hour";
    const total: Series = {};
    const groups: Record<string, Series> = {};
    for (const row of this.#rows(from, to)) {
      if (row.agent !== (agent ?? row.agent)) continue;
      const cell: Cell = JSON.parse(row.cell);
      const at = floorTo(row.hour, interval === "day" ? DAY_MS : HOUR_MS);
      const parts = by === "model" || by === "tool" ? cell[by] : { [row[by]]: cell.all };
      addCounts(total, { [at]: cell.all });
      for (const [name, counts] of Object.entries(parts))
        addCounts(groups, { [name]: { [at]: counts } });
    }
    const named = Object.entries(groups).map(([name, series]) => ({ name, ...summed(series) }));
    return {
      from: iso(from),
      to: iso(to),
      by,
      interval,
      total: summed(total),
      groups: named.sort((a, b) => b.turns - a.turns),
    };
  }

  /** Reads the rows a day at a time, so that a long period is never in memory at once. */
  *#rows(from: number, to: number): Generator<Row> {
    for (let day = from; day < to; day += DAY_MS) {
      const query = "SELECT * FROM cells WHERE hour >= ? AND hour < ? ORDER BY hour";
      yield* this.#storage.exec<Row>(query, day, Math.min(day + DAY_MS, to));
    }
  }
}

const floorTo = (time: number, stepMs: number): number => time - (time % stepMs);

function summed(series: Series): z.infer<typeof seriesSchema> {
  const sum = noCounts();
  for (const counts of Object.values(series)) addCounts(sum, counts);
  const points = Object.entries(series).map(([at, counts]) => ({
    at: iso(Number(at)),
    ...figuresOf(counts),
  }));
  return { ...figuresOf(sum), series: points };
}

function figuresOf(counts: Counts): Figures {
  const { turns, calls, modelCalls, inputTokens, outputTokens, costUsd, reasons } = counts;
  const ratio = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);
  return {
    turns,
    completionRate: ratio(counts.done, turns),
    unaidedRate: ratio(counts.alone, turns),
    roundsPerTurn: ratio(counts.rounds, turns),
    modelCalls,
    toolCalls: calls,
    toolSuccessRate: ratio(counts.callsOk, calls),
    inputTokens,
    // An hour that a release without `cachedTokens` stored has no such figure.
    cachedTokens: counts.cachedTokens ?? 0,
    outputTokens,
    costUsd,
    p50Ms: percentile(counts.times, 0.5),
    p95Ms: percentile(counts.times, 0.95),
    reasons,
  };
}

function percentile(times: Counts["times"], rank: number): number | null {
  let left = rank * Object.values(times).reduce((sum, count) => sum + count, 0);
  // Keys that are whole numbers come in rising order.
  for (const [step, count] of Object.entries(times)) {
    left -= count;
    if (left <= 0) return Math.round(TIME_STEP ** Number(step) - 1);
  }
  return null;
}
