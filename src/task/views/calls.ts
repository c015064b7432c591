import type { Json } from "../../util/json.ts";
import type { ShownEvent } from "./events.ts";

/** One call to a tool, with all its attempts. Until it has finished, `ok` is false and there is no `error`. */
export interface ShownCall {
  tool: string;
  args: Json;
  ok: boolean;
  result: Json;
  error?: string;
  /** It left the task, so a stub can stand in for it. */
  isRemote: boolean;
}

/** Lists the calls that were made, in the order in which they began. One that was not allowed is left out. */
export function callsIn(events: ShownEvent[]): ShownCall[] {
  const calls = new Map<unknown, ShownCall>();
  for (const event of events) {
    const { type, callId } = event;
    if (type === "tool.started") {
      const call = { tool: String(event.tool), args: event.args as Json };
      calls.set(callId, { ...call, ok: false, result: null, isRemote: "reserved" in event });
    }
    if (type === "tool.finished") {
      const error = errorIn(event);
      Object.assign(calls.get(callId) ?? {}, { ok: event.ok, result: event.result, error });
    }
  }
  return [...calls.values()];
}

/** Lists the calls that ended without ever being sent. */
export function refusedCallsIn(events: ShownEvent[]): { tool: string; error?: string }[] {
  const sent = new Set(
    events.flatMap(({ type, callId }) => (type === "tool.started" ? callId : [])),
  );
  return events
    .filter(({ type, callId }) => type === "tool.finished" && !sent.has(callId))
    .map((event) => ({ tool: String(event.tool), error: errorIn(event) }));
}

const errorIn = ({ reason }: ShownEvent): string | undefined =>
  (reason as { message: string } | undefined)?.message;
