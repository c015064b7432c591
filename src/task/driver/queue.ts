import type { Journal } from "../journal/journal.ts";

/** Starts a turn for the first queued input, if no turn is open. */
export function startNextTurn(journal: Journal, at: number): void {
  const [next] = journal.state.queue;
  if (!next || journal.tree) return;
  const { input, messageId, replaces } = next;
  journal.append({ type: "turn.started", input, messageId, replaces }, { at });
}
