import type { ShownEvent } from "../../src/api/event.ts";
import { ROUND } from "../../src/loop/state.ts";
import { callsIn, type ShownCall } from "../../src/task/views/calls.ts";
import type { Client } from "../client.ts";
import { orFail } from "../output.ts";

/** What one turn did. */
export interface Observed {
  /** Those that were run, in order of starting. */
  calls: ShownCall[];
  /** The nodes of its own graph that it visited. */
  path: string[];
  rounds: number;
  costUsd: number;
}

export async function eventsOf(client: Client, taskId: string, after = 0): Promise<ShownEvent[]> {
  type Page = { events: ShownEvent[]; more?: boolean };
  const path = `tasks/${encodeURIComponent(taskId)}/events`;
  const { events, more } = orFail(await client.request<Page>("GET", path, { query: { after } }));
  return more ? [...events, ...(await eventsOf(client, taskId, events.at(-1)?.seq))] : events;
}

export function observe(events: ShownEvent[]): Observed {
  const seen: Omit<Observed, "calls"> = { path: [], rounds: 0, costUsd: 0 };
  for (const event of events) {
    const depth = event.path?.split("/").length;
    if (event.type === "node.started" && depth === 2) seen.path.push(event.node);
    if (
      event.type === "run.ended" &&
      event.kind === "model" &&
      event.name === ROUND &&
      event.status === "done"
    )
      seen.rounds++;
    if ("usage" in event) seen.costUsd += event.usage?.costUsd ?? 0;
  }
  return { ...seen, calls: callsIn(events) };
}
