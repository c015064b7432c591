import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { mergeRuns } from "../../src/task/views/trace-pages.ts";
import { send, taskPath } from "../api/client.ts";
import type { Trace, TracedRun } from "../api/shapes.ts";
import { useNow } from "./use-now.ts";
import type { Resource } from "./use-resource.ts";

const TICK_MS = 500;
/** The server reads a whole journal for each page, so a busy task's is asked for only this often. */
const LEAST_GAP_MS = 250;

/** `after` is the event up to which the turns are known, and `at` when they were read. */
type Known = { turns?: TracedRun[]; after: number; at: number; error?: string };

/** A task's turns up to its event `seq`. Only what is new is fetched, and open runs grow by the clock. */
export function useTrace(taskId: string, seq: number | undefined): Resource<TracedRun[]> {
  const [known, setKnown] = useState<Known>({ after: 0, at: 0 });
  const isReading = useRef(false);

  async function read(upTo: number): Promise<void> {
    isReading.current = true;
    const waitMs = known.at + LEAST_GAP_MS - Date.now();
    if (waitMs > 0) await new Promise((resolve) => setTimeout(resolve, waitMs));
    const page = await send<Trace>("GET", `${taskPath(taskId)}/trace?after=${known.after}`);
    isReading.current = false;
    if (!page.ok) return setKnown({ ...known, error: page.message });
    const turns = mergeRuns(known.turns ?? [], page.value.turns);
    setKnown({ turns, after: page.value.next ?? upTo, at: Date.now() });
  }
  useEffect(() => {
    if (seq && seq > known.after && !known.error && !isReading.current) read(seq);
  }, [seq, known]);
  const reload = (): void => setKnown((now) => (now.error ? { ...now, error: undefined } : now));
  useEffect(reload, [seq]);

  const now = useNow(known.turns?.at(-1)?.status === "open" && TICK_MS);
  const ticks = Math.floor((now - known.at) / TICK_MS);
  const value = useMemo(() => known.turns && grown(known.turns, ticks * TICK_MS), [known, ticks]);
  return { value, error: known.error, reload };
}

const grown = (runs: TracedRun[], ms: number): TracedRun[] =>
  runs.map((run) =>
    run.status === "open" && !run.hasReturned
      ? { ...run, durationMs: run.durationMs + ms, children: grown(run.children, ms) }
      : run,
  );
