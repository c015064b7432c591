import type { Summary } from "../../api/task.ts";
import { NONE } from "../../api/task.ts";
import type { TenantPart } from "../../tenant/hooks.ts";
import { floorTo, intervalsOf } from "../../tenant/intervals.ts";
import type { Storage } from "../../util/platform.ts";
import { HOUR_MS, iso } from "../../util/time.ts";
import {
  addSums,
  OUTCOME_GROUPINGS,
  type OutcomesAnswer,
  outcomeFiguresOf,
  type Sums,
  sumsOf,
} from "./figures.ts";

type Grouping = (typeof OUTCOME_GROUPINGS)[number];
/** Names come from a config, so they are kept as entries, where none can be taken for a built-in property. */
type Groups = [name: string, sums: Sums][];

const nameOf = (task: Summary, by: Grouping): string =>
  (by === "topic" ? task.review?.topic : task[by]) || NONE;

/** The counts of conversations, by the hour in which they began. They outlive the tasks, and say nothing of any user. */
export class OutcomeCounts implements TenantPart {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  noteListing(task: Summary, before: Summary | undefined): void {
    if (!task.outcome) return;
    const { exec } = this.#storage;
    const hour = floorTo(Date.parse(task.createdAt), HOUR_MS);
    const changes: [Summary, number][] = before?.outcome
      ? [
          [before, -1],
          [task, 1],
        ]
      : [[task, 1]];
    const [row] = exec<Record<Grouping | "total", string>>(
      "SELECT * FROM outcomes WHERE hour = ?",
      hour,
    );
    const total: Sums = JSON.parse(row?.total ?? "{}");
    for (const [each, sign] of changes) addSums(total, sumsOf(each), sign);
    const groupings = OUTCOME_GROUPINGS.map((by) => {
      const groups = new Map(JSON.parse(row?.[by] ?? "[]") as Groups);
      for (const [each, sign] of changes) addTo(groups, nameOf(each, by), sumsOf(each), sign);
      return JSON.stringify([...groups].filter(([, sums]) => Object.keys(sums).length > 0));
    });
    if (OUTCOME_GROUPINGS.some((by, at) => row?.[by] !== groupings[at]))
      exec(
        "REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?)",
        hour,
        JSON.stringify(total),
        ...groupings,
      );
  }

  /** A conversation that is deleted while it is open will never be resolved. */
  forget(_taskId: string, listed: Summary | undefined): void {
    if (listed?.outcome === "open") this.noteListing({ ...listed, outcome: "unresolved" }, listed);
  }

  /** The period is widened to whole hours. */
  query({
    by,
    timeZone = "UTC",
    ...asked
  }: {
    from: number;
    to: number;
    by: Grouping;
    timeZone?: string;
  }): OutcomesAnswer {
    const [from, to] = [floorTo(asked.from, HOUR_MS), floorTo(asked.to + HOUR_MS - 1, HOUR_MS)];
    const { interval, startOf } = intervalsOf(asked.to - asked.from, timeZone);
    const [series, groups] = [new Map<number, Sums>(), new Map<string, Sums>()];
    const query = `SELECT hour, total, ${by} AS groups FROM outcomes WHERE hour >= ? AND hour < ? ORDER BY hour`;
    for (const row of this.#storage.exec<{ hour: number; total: string; groups: string }>(
      query,
      from,
      to,
    )) {
      addTo(series, startOf(row.hour), JSON.parse(row.total));
      for (const [name, sums] of JSON.parse(row.groups) as Groups) addTo(groups, name, sums);
    }
    const total = series.values().reduce((sums: Sums, more) => addSums(sums, more), {});
    return {
      from: iso(from),
      to: iso(to),
      by,
      interval,
      total: {
        ...outcomeFiguresOf(total),
        series: Array.from(series, ([at, sums]) => ({ at: iso(at), ...outcomeFiguresOf(sums) })),
      },
      groups: Array.from(groups, ([name, sums]) => ({ name, ...outcomeFiguresOf(sums) })).sort(
        (a, b) => b.conversations - a.conversations,
      ),
    };
  }
}

function addTo<Key>(groups: Map<Key, Sums>, key: Key, more: Sums, sign = 1): void {
  groups.set(key, addSums(groups.get(key) ?? {}, more, sign));
}
