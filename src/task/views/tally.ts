import { ROUND } from "../../loop/state.ts";
import { addUsage, noUsage, type Usage } from "../../run/budget.ts";
import type { Event } from "../../run/events.ts";
import { mapValues } from "../../util/json.ts";
import type { JournalReader } from "../journal/reader.ts";
import { endsTurn } from "../journal/timeline.ts";
import { ModelTally, type ModelTroubles, noTroubles } from "./model-tally.ts";

/** Counts that add up over turns. */
export type Counts = {
  turns: number;
  done: number;
  /** How many turns were done with no ask for staff. */
  alone: number;
  rounds: number;
  /** Calls that ended, whether or not they were allowed to run, and those of them that succeeded. */
  calls: number;
  callsOk: number;
  /** How many turns had to fall back on another model. */
  fellBack: number;
  /**
   * How many of an arm's turns it served as its route's baseline. This is stored, since the route
   * may leave the config.
   */
  asBaseline: number;
  /** The sums of each turn's squares, from which a spread is worked out, and how many turns they cover. */
  squares: Record<"turns" | "rounds" | "tokens" | "costUsd", number>;
  ratings: Record<"up" | "down", number>;
  /** How many turns ended for each reason. */
  reasons: Record<string, number>;
  /** A histogram of durations, on the logarithmic scale of `TIME_STEP`. */
  times: Record<number, number>;
} & { [Measure in keyof (Usage & ModelTroubles)]: number };

/** The counts of some turns: in total, and broken down by each model, tool and arm of a route. */
export type Cell = { all: Counts } & Record<"model" | "tool" | "route", Record<string, Counts>>;

/** What one turn or one rating adds to the statistics. It has no text of a user's. */
export interface Tally {
  taskId: string;
  /** Tells it from the task's other tallies, so that one which is delivered twice counts once. */
  key: string;
  endedAt: number;
  agent: string;
  configVersion: string;
  cell: Cell;
}

/** Each step of the scale is this many times the last, so a percentile is right to within 5%. */
export const TIME_STEP = 1.1;

const stepOf = (durationMs: number): number =>
  Math.round(Math.log(1 + Math.max(0, durationMs)) / Math.log(TIME_STEP));

export const noCounts = (): Counts => ({
  turns: 0,
  done: 0,
  alone: 0,
  rounds: 0,
  calls: 0,
  callsOk: 0,
  fellBack: 0,
  asBaseline: 0,
  squares: { turns: 0, rounds: 0, tokens: 0, costUsd: 0 },
  ratings: { up: 0, down: 0 },
  reasons: {},
  times: {},
  ...noUsage(),
  ...noTroubles(),
});

export function tallyOf(
  events: Iterable<Event>,
  configVersion: string,
  journal: JournalReader,
): Tally {
  const config = journal.configAt(configVersion);
  const all = noCounts();
  const models = new ModelTally(config);
  const tools: Record<string, Pick<Counts, "calls" | "callsOk" | "times">> = {};
  const startedAt = new Map<string, number>();
  let neededStaff = false;
  let last = { turn: 0, at: 0 };

  for (const event of events) {
    const { path = "", at } = event;
    if (event.type === "turn.started" || event.type === "run.started") startedAt.set(path, at);
    if (event.type === "ask.opened" && event.ask.for === "staff") neededStaff = true;
    if ("usage" in event) addUsage(all, event.usage);
    models.add(event);
    if (event.type !== "run.ended") continue;

    const step = stepOf(at - (startedAt.get(path) ?? at));
    const isDone = Number(event.status === "done");
    if (event.kind === "model" && event.name === ROUND) all.rounds += isDone;
    if (event.kind === "tool") {
      const name = config.catalog[event.name] ? event.name : "unknown";
      addCounts(all, { calls: 1, callsOk: isDone });
      addCounts(tools, { [name]: { calls: 1, callsOk: isDone, times: { [step]: 1 } } });
    }
    if (!endsTurn(event)) continue;
    const reasons = event.reason ? { [event.reason.code]: 1 } : {};
    addCounts(all, {
      turns: 1,
      done: isDone,
      alone: neededStaff ? 0 : isDone,
      reasons,
      times: { [step]: 1 },
    });
    last = event;
  }

  for (const { modelFailures, fallbacks, unpricedCalls } of Object.values(models.byName)) {
    addCounts(all, { modelFailures, fallbacks, unpricedCalls });
  }
  const cell = {
    all: ofOneTurn(all),
    model: mapValues(models.byName, (own) => ofOneTurn({ ...all, ...own })),
    tool: mapValues(tools, (own) => ofOneTurn({ ...all, ...own })),
    route: Object.fromEntries(
      Array.from(models.arms, ([arm, isBaseline]) => [
        arm,
        { ...ofOneTurn(all), asBaseline: Number(isBaseline) },
      ]),
    ),
  };
  return {
    taskId: journal.state.id,
    key: `${last.turn}`,
    endedAt: last.at,
    agent: journal.state.agent,
    configVersion,
    cell,
  };
}

/**
 * Fills in the counts that are derived from the others, such as squares. That is possible only
 * before turns are added together.
 */
function ofOneTurn(counts: Counts): Counts {
  const { rounds, inputTokens, outputTokens, costUsd, fallbacks } = counts;
  const tokens = inputTokens + outputTokens;
  const squares = { turns: 1, rounds: rounds ** 2, tokens: tokens ** 2, costUsd: costUsd ** 2 };
  return { ...counts, squares, fellBack: Number(fallbacks > 0) };
}

type Tree = { [key: string]: number | Tree };

/** Adds each number of `part` to the one in the same place in `total`. */
export function addCounts(total: Tree, part: Tree): void {
  for (const [key, amount] of Object.entries(part)) {
    const sum = Object.hasOwn(total, key) ? total[key] : undefined;
    if (typeof amount === "number") total[key] = Number(sum ?? 0) + amount;
    else if (typeof sum === "object") addCounts(sum, amount);
    else total[key] = structuredClone(amount);
  }
}
