import { isAtRest } from "../../src/api/status.ts";
import type { Summary } from "./shapes.ts";

export const isWorking = ({ status }: Summary): boolean => !isAtRest(status);

/** Whether the task has a turn that can be cancelled. One that staff have is `waiting` even without. */
export const hasOpenTurn = (task: Summary): boolean =>
  isWorking(task) ||
  task.status === "paused" ||
  (task.status === "waiting" && (!task.takeover || task.asks.length > 0));

/** The member of staff who began this chat in the console, acting as its user. */
export function actorOf({ metadata, forkedFrom }: Summary): string | undefined {
  return typeof metadata?.actedBy === "string" && !forkedFrom ? metadata.actedBy : undefined;
}
