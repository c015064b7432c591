// Follows each run from its first event to its last, and keeps the figures that a trace shows of it.

import { addUsage, noUsage, type Usage } from "../../run/budget.ts";
import type { Event, Spec } from "../../run/events.ts";
import { parentPath, ROOT } from "../../run/tree.ts";
import type { Ref } from "../../run/values.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip } from "../../util/text.ts";
import { askOf, type JournalReader } from "./reader.ts";

export interface RunRecord {
  path: string;
  kind: string;
  /** A turn has none of its own. */
  name?: string;
  turn: number;
  /** The `seq` of its first event. */
  seq: number;
  startedAt: number;
  configVersion: string;
  input?: Ref;
  why?: string;
  undoes?: string;
  usage: Usage;
  continued?: Record<string, number>;
  attempts: { seq: number; model?: string; error?: string }[];
  /** When its call came back, if that was during a pause. */
  returnedAt?: number;
  end?: Event<"run.ended">;
}

/** All that `OpenRuns` knows at one event, as plain JSON. */
export interface RunsAt {
  seq: number;
  open: RunRecord[];
  configVersion: string;
  isPaused: boolean;
  /** The task's own limits count all its turns, and so does going on past them. */
  continuedByTask?: Record<string, number>;
}

export const noRunsAt = (seq: number): RunsAt => ({
  seq,
  open: [],
  configVersion: "",
  isPaused: false,
});

export const startsRun = ({ type }: Event): boolean =>
  type === "turn.started" || type === "run.started";

export class OpenRuns {
  readonly #journal: Pick<JournalReader, "event">;
  readonly #task: Omit<RunsAt, "open">;
  readonly #byPath: Map<string, RunRecord>;

  constructor({ open, ...task }: RunsAt, journal: Pick<JournalReader, "event">) {
    this.#journal = journal;
    this.#task = task;
    this.#byPath = new Map(open.map((run) => [run.path, run]));
  }

  /** Its records are the live ones, which later events change. */
  get now(): RunsAt {
    return { ...this.#task, open: [...this.#byPath.values()] };
  }

  /** Takes in the next event, and returns the run that it belongs to. */
  fold(event: Event): RunRecord | undefined {
    const { path = ROOT } = event;
    this.#foldTask(event);
    if (event.type === "turn.started") this.#begin({ kind: "turn", input: event.input }, event);
    if (event.type === "run.started") this.#begin(event.run, event);
    if ("usage" in event) this.#charge(path, event.usage);

    const run = this.#byPath.get(path);
    if (!run) return undefined;
    if (event.type === "node.prepared") run.input = event.input;
    noteAttempt(run, event);
    noteReturn(run, event, this.#task.isPaused);
    noteContinuing(run, event, this.#journal);
    if (path === ROOT) this.#task.continuedByTask = run.continued;
    if (event.type === "run.ended") {
      run.end = event;
      this.#byPath.delete(path);
    }
    return run;
  }

  #foldTask(event: Event): void {
    const task = this.#task;
    task.seq = event.seq;
    if (event.type === "task.paused" || event.type === "task.resumed")
      task.isPaused = event.type === "task.paused";
    if (event.type === "turn.started" || event.type === "task.forked")
      task.configVersion = event.configVersion;
    if (event.type !== "task.forked") return;
    // A fork's runs go on long after they began in the original, and that time was not theirs.
    for (const run of this.#byPath.values()) {
      run.startedAt = event.at;
      run.returnedAt &&= event.at;
    }
  }

  #begin(
    spec: Pick<Spec, "input"> & { kind: string; name?: string; why?: string; of?: string },
    event: Event,
  ): void {
    const { kind, name, input, why, of: undoes } = spec;
    const { seq, at: startedAt, turn, path = ROOT } = event;
    const { configVersion, continuedByTask } = this.#task;
    const continued = path === ROOT ? continuedByTask : undefined;
    const place = { path, turn, seq, startedAt, configVersion };
    const figures = { usage: noUsage(), continued, attempts: [] };
    this.#byPath.set(path, { kind, name, input, why, undoes, ...place, ...figures });
  }

  #charge(path: string, usage: Partial<Usage>): void {
    const run = this.#byPath.get(path);
    if (run) addUsage(run.usage, usage);
    // An undo is outside every budget, so what it uses is not counted above it.
    if (path !== ROOT && run?.kind !== "undo") this.#charge(parentPath(path), usage);
  }
}

function noteAttempt({ attempts }: RunRecord, event: Event): void {
  if ("reserved" in event) {
    attempts.push({ seq: event.seq, model: "model" in event ? event.model : undefined });
  }
  const [attempt, error] = [attempts.at(-1), errorIn(event)];
  if (attempt && error) attempt.error = clip(error, LIMITS.quoteBytes);
}

function errorIn(event: Event): string | undefined {
  if (event.type === "call.interrupted") return "A restart interrupted it.";
  if (event.type === "model.finished") return event.fault?.message;
  return event.type === "tool.returned" && "error" in event ? event.error : undefined;
}

function noteReturn(run: RunRecord, event: Event, isPaused: boolean): void {
  if (isPaused && (event.type === "model.finished" || event.type === "tool.returned")) {
    run.returnedAt = event.at;
  } else if ("reserved" in event || event.type === "ask.opened") {
    // It has more to do after all.
    run.returnedAt = undefined;
  }
}

function noteContinuing(run: RunRecord, event: Event, journal: Pick<JournalReader, "event">): void {
  if (event.type !== "ask.answered" || event.decision !== "continue") return;
  const code = askOf(event.askId, journal)?.reason?.code;
  if (code) run.continued = { ...run.continued, [code]: (run.continued?.[code] ?? 0) + 1 };
}
