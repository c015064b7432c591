import type { Left, Usage } from "../../run/budget.ts";
import type { Event, Reason } from "../../run/events.ts";
import { parentPath, ROOT } from "../../run/tree.ts";
import { bytesOf, NOTHING, type Ref } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { memo } from "../../util/memo.ts";
import { iso } from "../../util/time.ts";
import { checkpointSeqOf, foldRuns, STRETCH_EVENTS, storedRunsAt } from "../journal/checkpoints.ts";
import type { EndedTurn } from "../journal/journal.ts";
import {
  noRunsAt,
  OpenRuns,
  type RunRecord,
  type RunsAt,
  startsRun,
} from "../journal/open-runs.ts";
import { eventsBetween, type JournalReader } from "../journal/reader.ts";
import { preview } from "./excerpts.ts";

export interface TracedRun {
  path: string;
  kind: string;
  name: string;
  turn: number;
  /** The `seq` of the run's first event. `endSeq` is that of its last, if it has ended. */
  seq: number;
  endSeq?: number;
  startedAt: string;
  /** How long the run took or, if it is open, has taken so far. */
  durationMs: number;
  status: "open" | "done" | "stopped" | "failed" | "cancelled";
  reason?: Reason;
  /** Its call came back during a pause. Its time ends there, though the run ends only once the task resumes. */
  hasReturned?: true;
  /** Large values are cut short. The events have them whole. */
  input?: Json;
  output?: Json;
  /** The model's reason for a tool call. */
  why?: string;
  /** For an undo, the path of the visit that it takes back. */
  undoes?: string;
  /** What the run and all its descendants used. */
  usage: Usage;
  /**
   * The limits of a turn, an agent or a graph. A turn shows the task's, which count all its turns.
   */
  limits?: Left;
  /** How often staff chose to go on past each limit, by its code. Each time grants the limit again. */
  continued?: Record<string, number>;
  /** The `seq` of each attempt's first event, the model that it went to, and why it failed, if it did. */
  attempts: { seq: number; model?: string; error?: string }[];
  children: TracedRun[];
}

const TRACED_BYTES = 4096;
/** About how large a run is in an answer, beside its input and output. */
const RUN_BYTES = 500;

export interface TracePage {
  /** Only runs that start after this `seq` are given, with those that were still open then. */
  after?: number;
  /** How many runs may start in the page. */
  limit?: number;
}

/** One tree of runs for each turn. `next` is the `after` of the following page, if there is one. */
export interface Trace {
  turns: TracedRun[];
  next?: number;
}

export function traceOf(
  journal: JournalReader,
  _caller: unknown,
  { after = 0, limit = Infinity }: TracePage = {},
): Trace {
  const start = Math.min(after, journal.committedSeq);
  const runs = foldRuns(storedRunsAt(start, journal), start, journal);
  const shown = new Map(runs.now.open.map((run) => [run.seq, run]));
  let [count, bytes] = [0, 0];
  let next: number | undefined;
  for (const event of journal.events(after)) {
    if (startsRun(event) && (count++ >= limit || bytes > LIMITS.pageBytes)) {
      next = event.seq - 1;
      break;
    }
    const run = runs.fold(event);
    if (run) shown.set(run.seq, run);
    bytes += bytesAddedBy(event);
  }
  followToTheirEnds(shown, runs.now, journal);
  return { turns: treesOf(shown.values(), journal), next };
}

/** The whole tree of a turn that has ended. */
export function traceOfTurn(
  { first, last }: EndedTurn,
  journal: JournalReader,
): TracedRun | undefined {
  const runs = new OpenRuns(noRunsAt(first - 1), journal);
  const records = eventsBetween(first - 1, last, journal).map((event) => runs.fold(event));
  return treesOf(new Set(records.filter((run) => run !== undefined)), journal)[0];
}

function bytesAddedBy(event: Event): number {
  const sizeOf = (ref: Ref | undefined): number => Math.min(bytesOf(ref ?? NOTHING), TRACED_BYTES);
  switch (event.type) {
    case "turn.started":
      return RUN_BYTES + sizeOf(event.input);
    case "run.started":
      return RUN_BYTES + sizeOf(event.run.input);
    case "node.prepared":
      return sizeOf(event.input);
    case "run.ended":
      return sizeOf(event.output) + (event.reason?.message.length ?? 0);
    default:
      return 0;
  }
}

/** Gives the runs that outlast the page their latest figures. Stretches in which none of them ends are passed over. */
function followToTheirEnds(
  shown: Map<number, RunRecord>,
  pageEnd: RunsAt,
  journal: JournalReader,
): void {
  const shownAt = ({ open }: RunsAt): RunRecord[] => open.filter(({ seq }) => shown.has(seq));
  for (let at = pageEnd; shownAt(at).length > 0 && at.seq < journal.committedSeq; ) {
    const from = lastCheckpointWith(shownAt(at), at, journal);
    for (const run of shownAt(from)) shown.set(run.seq, run);
    // The runs are next stored within this many events, and by then one of those shown has ended.
    at = foldRuns(from, from.seq + from.open.length + STRETCH_EVENTS, journal).now;
  }
}

/** Searches by halves for the last checkpoint at which all these runs are still open. If none is later, it gives `at`. */
function lastCheckpointWith(open: RunRecord[], at: RunsAt, journal: JournalReader): RunsAt {
  let found = at;
  let [low, high] = [
    checkpointSeqOf(at.seq),
    checkpointSeqOf(journal.committedSeq) + STRETCH_EVENTS,
  ];
  while (high - low > STRETCH_EVENTS) {
    const middle = checkpointSeqOf((low + high) / 2);
    const stored = storedRunsAt(middle, journal);
    const later = stored.seq > found.seq ? stored : found;
    const stillOpen = new Set(later.open.map(({ seq }) => seq));
    if (open.every(({ seq }) => stillOpen.has(seq))) [found, low] = [later, middle];
    else high = middle;
  }
  return found;
}

/** The records are in the order in which their runs began. */
function treesOf(records: Iterable<RunRecord>, journal: JournalReader): TracedRun[] {
  const turns: TracedRun[] = [];
  const latestAt = new Map<string, TracedRun>();
  const brief = briefReader(journal);
  for (const record of records) {
    const run = {
      ...show(record, journal),
      input: brief(record.input),
      output: brief(record.end?.output),
    };
    (run.path === ROOT ? turns : latestAt.get(parentPath(run.path))?.children)?.push(run);
    latestAt.set(run.path, run);
  }
  return turns;
}

function show(record: RunRecord, journal: JournalReader): TracedRun {
  const { path, kind, name = journal.state.agent, turn, seq, why, undoes } = record;
  const { startedAt, returnedAt, end, usage, continued, attempts } = record;
  const config = journal.configAt(record.configVersion);
  return {
    path,
    kind,
    name,
    turn,
    seq,
    endSeq: end?.seq,
    why,
    undoes,
    startedAt: iso(startedAt),
    durationMs: (returnedAt ?? end?.at ?? journal.now()) - startedAt,
    status: end?.status ?? "open",
    reason: end?.reason,
    hasReturned: returnedAt !== undefined || undefined,
    usage,
    limits: { turn: config, agent: config.agents[name], graph: config.graphs[name] }[kind]?.limits,
    continued,
    attempts,
    children: [],
  };
}

/** Reads values, cut short. Many runs may pass one large value on, so each is cut only once. */
function briefReader({ values }: JournalReader): (ref: Ref | undefined) => Json | undefined {
  const previewOf = memo(Infinity, (ref) => preview(values.read(JSON.parse(ref)), TRACED_BYTES));
  return (ref) =>
    ref === undefined || bytesOf(ref) <= TRACED_BYTES
      ? ref && values.read(ref)
      : previewOf(JSON.stringify(ref));
}
