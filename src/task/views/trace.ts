import type { Config } from "../../config/schema.ts";
import { addUsage, type Left, noUsage, type Usage } from "../../run/budget.ts";
import { seqOfAsk } from "../../run/decide.ts";
import type { Event, Reason, Spec } from "../../run/events.ts";
import { parentPath, ROOT } from "../../run/tree.ts";
import { bytesOf, NOTHING, type Ref } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { memo } from "../../util/memo.ts";
import { clip } from "../../util/text.ts";
import { iso } from "../../util/time.ts";
import type { JournalReader } from "../journal/reader.ts";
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

export function traceOf(journal: JournalReader, _caller: unknown, page: TracePage = {}): Trace {
  // Going on past the task's own limits shows in every later turn, so such a task is read from its start.
  const isWhole = Object.keys(journal.state.account.continued).length > 0;
  const from = isWhole ? 0 : endOfTurnsBefore(page.after ?? 0, journal);
  return traceEvents(journal, journal.events(from), { ...page, maxBytes: LIMITS.pageBytes });
}

/** The last `seq` before the turn that an event is in. No run outlives its turn, so a page needs nothing earlier. */
function endOfTurnsBefore(seq: number, journal: JournalReader): number {
  let [low, high] = [0, Math.min(seq, journal.committedSeq)];
  const turn = high > 0 ? (journal.event(high)?.turn ?? 0) : 0;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((journal.event(middle)?.turn ?? 0) < turn) low = middle;
    else high = middle;
  }
  return low;
}

export function traceEvents(
  journal: JournalReader,
  events: Iterable<Event>,
  { after = 0, limit = Infinity, maxBytes = Infinity }: TracePage & { maxBytes?: number } = {},
): Trace {
  const turns: TracedRun[] = [];
  const open = new Map<string, TracedRun>();
  /** The values of each run in the page. They are read last, so that no other run's are. */
  const shown = new Map<TracedRun, { input?: Ref; output?: Ref }>();
  const siblingsAt = (path: string): TracedRun[] =>
    path === ROOT ? turns : (open.get(parentPath(path))?.children ?? []);
  const sizeOf = (ref: Ref | undefined): number => Math.min(bytesOf(ref ?? NOTHING), TRACED_BYTES);
  let [count, bytes] = [0, 0];
  let next: number | undefined;
  /** The task's own limits count all its turns, and so does going on past them. */
  let continuedByTask: TracedRun["continued"];

  let config = journal.config;
  let isPaused = false;

  for (const event of events) {
    const { path = ROOT, seq } = event;
    if (event.type === "task.paused" || event.type === "task.resumed")
      isPaused = event.type === "task.paused";
    if (event.type === "turn.started" || event.type === "task.forked")
      config = journal.configAt(event.configVersion);
    // A fork's runs go on long after they began in the original, and that time was not theirs.
    for (const run of event.type === "task.forked" ? open.values() : []) {
      Object.assign(run, { startedAt: iso(event.at), durationMs: journal.now() - event.at });
    }
    const spec = specStartedBy(event, journal);
    if (spec && seq > after && (count++ >= limit || bytes > maxBytes)) next ??= seq - 1;
    if (next !== undefined && open.size === 0) break;
    if (spec && next === undefined) {
      const begun = begin(spec, event, config, journal);
      if (path === ROOT) begun.continued = continuedByTask;
      siblingsAt(path).push(begun);
      open.set(path, begun);
      shown.set(begun, {});
      if (seq > after) bytes += RUN_BYTES + sizeOf(spec.input);
    }
    if ("usage" in event) charge(open, path, event.usage);
    const run = open.get(path);
    const refs = run && shown.get(run);
    if (!run || !refs) continue;

    if (spec) refs.input = spec.input;
    if (event.type === "node.prepared") {
      refs.input = event.input;
      if (seq > after) bytes += sizeOf(event.input);
    }
    noteAttempt(run, event);
    noteReturn(run, event, isPaused, journal);
    noteContinuing(run, event, journal);
    if (path === ROOT) continuedByTask = run.continued;
    if (event.type !== "run.ended") continue;
    const { status, reason, output } = event;
    const durationMs = run.hasReturned ? run.durationMs : event.at - Date.parse(run.startedAt);
    Object.assign(run, { status, reason, endSeq: seq, durationMs });
    refs.output = output;
    open.delete(path);
    if (seq > after) {
      bytes += sizeOf(output) + (reason?.message.length ?? 0);
    } else {
      siblingsAt(path).splice(siblingsAt(path).indexOf(run), 1);
      shown.delete(run);
    }
  }

  const brief = briefReader(journal);
  for (const [run, { input, output }] of shown) {
    Object.assign(run, { input: brief(input), output: brief(output) });
  }
  return { turns, next };
}

function noteAttempt({ attempts }: TracedRun, event: Event): void {
  if ("reserved" in event) {
    attempts.push({ seq: event.seq, model: "model" in event ? event.model : undefined });
  }
  const [attempt, error] = [attempts.at(-1), errorIn(event)];
  if (attempt && error) attempt.error = clip(error, LIMITS.quoteBytes);
}

function noteReturn(run: TracedRun, event: Event, isPaused: boolean, journal: JournalReader): void {
  const startedAt = Date.parse(run.startedAt);
  if (isPaused && (event.type === "model.finished" || event.type === "tool.returned")) {
    Object.assign(run, { hasReturned: true, durationMs: event.at - startedAt });
  } else if (run.hasReturned && ("reserved" in event || event.type === "ask.opened")) {
    // It has more to do after all.
    Object.assign(run, { hasReturned: undefined, durationMs: journal.now() - startedAt });
  }
}

function errorIn(event: Event): string | undefined {
  if (event.type === "call.interrupted") return "A restart interrupted it.";
  if (event.type === "model.finished") return event.fault?.message;
  return event.type === "tool.returned" && "error" in event ? event.error : undefined;
}

function noteContinuing(run: TracedRun, event: Event, journal: JournalReader): void {
  if (event.type !== "ask.answered" || event.decision !== "continue") return;
  const opened = journal.event(seqOfAsk(event.askId));
  const code = opened?.type === "ask.opened" && opened.ask.reason?.code;
  if (code) run.continued = { ...run.continued, [code]: (run.continued?.[code] ?? 0) + 1 };
}

function specStartedBy(event: Event, { state }: JournalReader): Spec | undefined {
  if (event.type === "turn.started") return { kind: "turn", name: state.agent, input: event.input };
  return event.type === "run.started" ? event.run : undefined;
}

function begin(
  spec: Spec & { why?: string; of?: string },
  event: Event,
  config: Config,
  journal: JournalReader,
): TracedRun {
  const { kind, name, why } = spec;
  const { seq, at, turn, path = ROOT } = event;

  return {
    path,
    kind,
    name,
    turn,
    seq,
    why,
    undoes: spec.of,
    startedAt: iso(at),
    durationMs: journal.now() - at,
    status: "open",
    usage: noUsage(),
    limits: { turn: config, agent: config.agents[name], graph: config.graphs[name] }[kind]?.limits,
    attempts: [],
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

function charge(open: Map<string, TracedRun>, path: string, usage: Partial<Usage>): void {
  const run = open.get(path);
  if (run) addUsage(run.usage, usage);
  // An undo is outside every budget, so what it uses is not counted above it.
  if (path !== ROOT && run?.kind !== "undo") charge(open, parentPath(path), usage);
}
