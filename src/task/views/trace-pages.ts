// Puts the pages of a trace together. It imports only types, so that any client can use it.

import type { Trace, TracedRun } from "./trace.ts";

/** Follows `next` from the first page to the last. */
export async function wholeTrace(pageAfter: (after: number) => Promise<Trace>): Promise<Trace> {
  let page = await pageAfter(0);
  let { turns } = page;
  while (page.next !== undefined) {
    page = await pageAfter(page.next);
    turns = mergeRuns(turns, page.turns);
  }
  return { turns };
}

/**
 * Adds the runs of a later page. A run that was open between two pages is in both, each time with
 * that page's children, and the later page has its newer figures.
 */
export function mergeRuns(earlier: TracedRun[], later: TracedRun[]): TracedRun[] {
  const bySeq = new Map(earlier.map((run) => [run.seq, run]));
  for (const run of later) {
    const known = bySeq.get(run.seq);
    bySeq.set(run.seq, known ? { ...run, children: mergeRuns(known.children, run.children) } : run);
  }
  return [...bySeq.values()];
}
