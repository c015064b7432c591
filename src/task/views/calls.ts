import { eventsOfType, type ShownEvent } from "../../api/event.ts";
import type { Json } from "../../util/json.ts";

/** One call to a tool, with all its attempts. Until it has finished, `ok` is false and there is no `error`. */
export interface ShownCall {
  tool: string;
  args: Json;
  ok: boolean;
  result: Json;
  error?: string;
  /** It left the task, so a stub can stand in for it. */
  isRemote: boolean;
  isWrite: boolean;
}

/** Lists the calls that were made, in the order in which they began. One that was not allowed is left out. */
export function callsIn(events: ShownEvent[]): ShownCall[] {
  const calls = new Map<string, ShownCall>();
  for (const event of events) {
    if (event.type === "tool.started") {
      const { callId, tool, args = null } = event;
      calls.set(callId, {
        tool,
        args,
        ok: false,
        result: null,
        isRemote: "reserved" in event,
        isWrite: "effect" in event && event.effect !== "read",
      });
    }
    if (event.type === "tool.finished") {
      const { callId, ok, result, reason } = event;
      Object.assign(calls.get(callId) ?? {}, { ok, result, error: reason?.message });
    }
  }
  return [...calls.values()];
}

/** Lists the calls that ended without ever being sent. */
export function refusedCallsIn(events: ShownEvent[]): { tool: string; error?: string }[] {
  const sent = new Set(eventsOfType(events, "tool.started").map(({ callId }) => callId));
  return eventsOfType(events, "tool.finished")
    .filter(({ callId }) => !sent.has(callId))
    .map(({ tool, reason }) => ({ tool, error: reason?.message }));
}

/** The nodes of the task's own graph that were visited, without those of its subgraphs. */
export const nodesIn = (events: ShownEvent[]): string[] =>
  eventsOfType(events, "node.started").flatMap(({ path, node }) =>
    path?.split("/").length === 2 ? node : [],
  );
