import { isAtRest } from "../../src/api/status.ts";
import type { ShownEvent, Summary } from "./shapes.ts";

export const isWorking = ({ status }: Summary): boolean => !isAtRest(status);

/** The events of the turn that has begun and not ended. There are none between turns. */
export function openTurnIn(events: ShownEvent[]): ShownEvent[] {
  const edge = events.findLastIndex(({ type }) => type === "turn.started" || type === "turn.ended");
  return events[edge]?.type === "turn.started" ? events.slice(edge) : [];
}

/** Whether the task has something to cancel. One that staff have is `waiting` even without a turn. */
export const mayBeCancelled = (task: Summary, events: ShownEvent[]): boolean =>
  isWorking(task) ||
  task.status === "paused" ||
  (task.status === "waiting" && (!task.takeover || openTurnIn(events).length > 0));

/** Whether the open turn is in a graph, be that the task's own or one that its agent has called. */
export function hasOpenGraph(events: ShownEvent[]): boolean {
  const open = new Set<string | undefined>();
  for (const event of openTurnIn(events)) {
    if (event.type === "run.started" && event.run.kind === "graph") open.add(event.path);
    if (event.type === "run.ended") open.delete(event.path);
  }
  return open.size > 0;
}

/** The member of staff who began this chat in the console, acting as its user. */
export function actorOf({ metadata, forkedFrom }: Summary): string | undefined {
  return typeof metadata?.actedBy === "string" && !forkedFrom ? metadata.actedBy : undefined;
}
