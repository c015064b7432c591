import type { ShownEvent } from "../../src/api/event.ts";
import { eventsOfType } from "../../src/api/event.ts";
import { ROUND } from "../../src/loop/state.ts";
import { callsIn, nodesIn, type ShownCall } from "../../src/task/views/calls.ts";
import type { Client } from "../client.ts";
import { orFail } from "../output.ts";

/** What one turn did. */
export interface Observed {
  /** Those that were run, in order of starting. */
  calls: ShownCall[];
  /** The nodes of its own graph that it visited. */
  path: string[];
  handsOff: boolean;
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
  const seen: Pick<Observed, "rounds" | "costUsd"> = { rounds: 0, costUsd: 0 };
  for (const event of events) {
    if (
      event.type === "run.ended" &&
      event.kind === "model" &&
      event.name === ROUND &&
      event.status === "done"
    )
      seen.rounds++;
    if ("usage" in event) seen.costUsd += event.usage?.costUsd ?? 0;
  }
  return {
    ...seen,
    calls: callsIn(events),
    path: nodesIn(events),
    handsOff: eventsOfType(events, "ask.opened").some(({ ask }) => ask.handOff),
  };
}
