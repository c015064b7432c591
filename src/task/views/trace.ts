import { addUsage, type Left, noUsage, type Usage } from "../../run/budget.ts";
import type { Event, Reason, Spec } from "../../run/events.ts";
import { parentPath, ROOT } from "../../run/tree.ts";
import { bytesOf, type Ref } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import type { JournalReader } from "../journal/reader.ts";
import { preview } from "./report.ts";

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
  /** Large values are cut short. The events have them whole. */
  input?: Json;
  output?: Json;
  /** The model's reason for a tool call. */
  why?: string;
  /** What the run and all its descendants used. */
  usage: Usage;
  /**
   * The limits of a turn, an agent or a graph. A turn shows the task's, which count all its turns.
   */
  limits?: Left;
  /** The `seq` of each attempt's first event, and the model that it went to. */
  attempts: { seq: number; model?: string }[];
  children: TracedRun[];
}

const TRACED_BYTES = 4096;

/** One tree of runs for each turn. */
export function traceOf(journal: JournalReader): { turns: TracedRun[] } {
  return { turns: traceEvents(journal, journal.events()) };
}

export function traceEvents(journal: JournalReader, events: Iterable<Event>): TracedRun[] {
  const turns: TracedRun[] = [];
  const open = new Map<string, TracedRun>();
  const { config } = journal;
  const previews = new Map<string, Json>();
  const brief = (ref: Ref | undefined): Json | undefined => {
    if (ref === undefined || bytesOf(ref) <= TRACED_BYTES) return ref && journal.values.read(ref);
    const key = JSON.stringify(ref);
    if (!previews.has(key)) previews.set(key, preview(journal.values.read(ref), TRACED_BYTES));
    return previews.get(key);
  };
  const limitsOf = ({ kind, name }: Spec): Left | undefined =>
    ({ turn: config, agent: config.agents[name], graph: config.graphs[name] })[kind]?.limits;
  const begin = (path: string, spec: Spec & { why?: string }, { seq, at, turn }: Event): void => {
    const { kind, name, why } = spec;
    const run: TracedRun = {
      path,
      kind,
      name,
      turn,
      seq,
      why,
      startedAt: new Date(at).toISOString(),
      durationMs: journal.now() - at,
      status: "open",
      input: brief(spec.input),
      usage: noUsage(),
      limits: limitsOf(spec),
      attempts: [],
      children: [],
    };
    (path === ROOT ? turns : open.get(parentPath(path))?.children)?.push(run);
    open.set(path, run);
  };

  for (const event of events) {
    const { path = ROOT } = event;
    if (event.type === "turn.started") {
      begin(ROOT, { kind: "turn", name: journal.state.agent, input: event.input }, event);
    }
    if (event.type === "run.started") begin(path, event.run, event);
    const run = open.get(path);
    if (!run) continue;
    if (event.type === "node.prepared") run.input = brief(event.input);
    if ("reserved" in event)
      run.attempts.push({ seq: event.seq, model: "model" in event ? event.model : undefined });
    if ("usage" in event) charge(open, path, event.usage);
    if (event.type !== "run.ended") continue;
    const { status, reason, seq: endSeq } = event;
    const durationMs = event.at - Date.parse(run.startedAt);
    Object.assign(run, { status, reason, endSeq, durationMs, output: brief(event.output) });
    open.delete(path);
  }
  return turns;
}

function charge(open: Map<string, TracedRun>, path: string, usage: Partial<Usage>): void {
  const run = open.get(path);
  if (run) addUsage(run.usage, usage);
  if (path !== ROOT) charge(open, parentPath(path), usage);
}
