import type { Summary } from "../api/shapes.ts";

export interface Row {
  task: Summary;
  /** The task has left the listing, and the row only keeps its place. */
  isGone: boolean;
}

/**
 * Works out the rows to show after those that are shown. While the list is frozen no row moves or
 * goes, and new ones join at the end. The chosen row keeps its place even when it is not.
 */
export function steadyRows(
  shown: Row[],
  listed: Summary[],
  { isFrozen, chosen }: { isFrozen: boolean; chosen?: string },
): Row[] {
  const fresh = new Map(listed.map((task) => [task.id, task]));
  const refreshed = shown.map(({ task }) => ({
    task: fresh.get(task.id) ?? task,
    isGone: !fresh.has(task.id),
  }));
  const kept = isFrozen ? refreshed : refreshed.filter(({ task }) => task.id === chosen);
  for (const { task } of kept) fresh.delete(task.id);
  const others = Array.from(fresh.values(), (task) => ({ task, isGone: false }));
  const place = isFrozen ? 0 : shown.findIndex(({ task }) => task.id === chosen);
  return [...others.slice(0, place), ...kept, ...others.slice(place)];
}
