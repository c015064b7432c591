import { openAsks } from "../commands/answer.ts";
import type { JournalReader } from "../journal/reader.ts";

/** Since when the task has needed staff, if it does. That is what puts it in their Inbox. */
export function waitingSince(
  journal: Pick<JournalReader, "state" | "features" | "tree">,
): number | undefined {
  const { state, features } = journal;
  const times = [
    openAsks(journal).find(({ ask }) => ask.for === "staff")?.ask.openedAt,
    state.heldSince,
    ...features.map((feature) => feature.needsStaffSince?.(state.shared)),
  ].filter((time) => time !== undefined);
  return times.length > 0 ? Math.min(...times) : undefined;
}
