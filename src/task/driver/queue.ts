import type { Fact } from "../../run/events.ts";
import type { Journal } from "../journal/journal.ts";
import type { Input, TaskState } from "../journal/state.ts";

/** Starts a turn for the first queued input, unless a turn is open or staff have paused the task. */
export function startNextTurn(journal: Journal, at: number): void {
  const { queue, paused } = journal.state;
  const [next] = queue;
  if (next && !journal.tree && !paused)
    journal.append({ type: "turn.started", ...taking(next, journal.state) }, { at });
}

/** The fields of the event at which an input enters the conversation. */
const taking = (input: Input, { pendingCut }: TaskState): Omit<Fact<"turn.started">, "type"> => ({
  input: input.input,
  messageId: input.messageId,
  takesMessage: input.messageSeq,
  cutsFrom: pendingCut,
});
