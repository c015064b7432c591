import { z } from "zod";
import { addCounts, type Cell, type Counts, noCounts, type Tally } from "../task/views/tally.ts";
import type { Storage } from "../util/platform.ts";
import { DAY_MS, HOUR_MS, iso } from "../util/time.ts";
import { figuresOf, figuresSchema, rangesOf, rangesSchema } from "./figures.ts";
import { floorTo, intervalsOf } from "./intervals.ts";

export const GROUPINGS = ["agent", "model", "tool", "configVersion", "route"] as const;

export interface StatsQuery {
  from: number;
  to: number;
  by: (typeof GROUPINGS)[number];
  agent?: string;
  /** The zone whose midnights divide the days. The default is UTC. */
  timeZone?: string;
}

const seriesSchema = figuresSchema.extend({
  ranges: rangesSchema,
  series: z.array(figuresSchema.extend({ at: z.iso.datetime() })),
});

export const statsSchema = z.object({
  from: z.iso.datetime(),
  to: z.iso.datetime(),
  by: z.enum(GROUPINGS),
  interval: z.enum(["hour", "day"]),
  total: seriesSchema,
  groups: z.array(
    seriesSchema.extend({
      name: z.string(),
      baseline: z.literal(true).optional().describe("This arm is its route's baseline."),
    }),
  ),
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

  /** Adds a tally to its hour, unless it has been counted already. */
  count({ taskId, key, endedAt, agent, configVersion, cell }: Tally): void {
    const { exec, transaction } = this.#storage;
    const place = [floorTo(endedAt, HOUR_MS), agent, configVersion];
    if (exec("SELECT 1 FROM counted WHERE taskId = ? AND key = ?", taskId, key)[0]) return;
    const [row] = exec<Row>(
      "SELECT * FROM cells WHERE (hour, agent, configVersion) = (?, ?, ?)",
      ...place,
    );
    const sum: Cell = JSON.parse(row?.cell ?? "{}");
    addCounts(sum, cell);
    transaction(() => {
      exec("INSERT INTO counted VALUES (?, ?)", taskId, key);
      exec("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)", ...place, JSON.stringify(sum));
    });
  }

  forget(taskId: string): void {
    this.#storage.exec("DELETE FROM counted WHERE taskId = ?", taskId);
  }

  query({ from: asked, to, by, agent, timeZone = "UTC" }: StatsQuery): StatsAnswer {
    const from = floorTo(asked, HOUR_MS);
    const { interval, startOf } = intervalsOf(to - asked, timeZone);
    const total: Series = {};
    const groups: Record<string, Series> = {};
    for (const row of this.#rows(from, to)) {
      if (row.agent !== (agent ?? row.agent)) continue;
      const cell: Cell = JSON.parse(row.cell);
      const at = startOf(row.hour);
      const parts = by === "agent" || by === "configVersion" ? { [row[by]]: cell.all } : cell[by];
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

function summed(series: Series): Omit<StatsAnswer["groups"][number], "name"> {
  const sum = noCounts();
  for (const counts of Object.values(series)) addCounts(sum, counts);
  const points = Object.entries(series).map(([at, counts]) => ({
    at: iso(Number(at)),
    ...figuresOf(counts),
  }));
  const baseline = sum.asBaseline > sum.turns / 2 || undefined;
  return { ...figuresOf(sum), baseline, ranges: rangesOf(sum), series: points };
}
