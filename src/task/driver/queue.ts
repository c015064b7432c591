// This file decides when a queued input is taken up: as a new turn, within a turn that waits for
// staff, or with no turn while staff have the task.

import { isAboutCall } from "../../run/decide.ts";
import type { Fact } from "../../run/events.ts";
import { ROOT } from "../../run/tree.ts";
import { holdsAll } from "../access.ts";
import type { Journal } from "../journal/journal.ts";
import type { Input, TaskState } from "../journal/state.ts";
import { isStillSince } from "../journal/state.ts";

/**
 * Starts a turn for the first queued input, unless a turn is open or staff have paused the task.
 * While staff have the task, every input joins the conversation at once.
 */
export function takeQueued(journal: Journal, at: number): void {
  const { state, tree } = journal;
  for (let [next] = state.queue; next && state.takeover; [next] = state.queue) {
    const { takesMessage, cutsFrom } = taking(next, state);
    journal.append({ type: "input.joined", takesMessage, cutsFrom }, { at });
  }
  const [next] = state.queue;
  if (next && !tree && !state.paused)
    journal.append({ type: "turn.started", ...taking(next, state) }, { at });
}

/**
 * The driver calls this when nothing in the turn can move. If the turn waits only for staff to
 * approve or settle a call, and its agent has `whileWaiting: answer`, this suspends the agent and
 * takes up the first queued input. Returns whether it did.
 */
export function takeInputWhileWaiting(journal: Journal, at: number): boolean {
  const { state, tree, config } = journal;
  const { current, pendingCut } = state;
  const [next] = state.queue;
  if (!next || !tree || !current || config.agents[state.agent]?.whileWaiting !== "answer")
    return false;

  const [agent, ...others] = tree.root.children;
  const asks = Array.from(tree.asking.values(), (run) => run.ask);
  const isForStaff = asks.every((ask) => ask?.for === "staff" && isAboutCall(ask));
  if (!agent || agent.stop || others.length > 0 || asks.length === 0 || !isForStaff) return false;
  // The answer runs under the turn's permissions, so its sender must hold them all. It must not
  // have the use of somebody else's secrets either.
  if (next.author !== "user" || !holdsAll(next.permissions, current.permissions)) return false;
  if (current.secrets && next.by !== current.by) return false;
  if (pendingCut !== undefined && !isStillSince(pendingCut, state)) return false;

  journal.append({ type: "run.suspended" }, { path: agent.path, at });
  journal.append({ type: "input.taken", ...taking(next, state) }, { path: ROOT, at });
  return true;
}

/** The fields of the event at which an input enters the conversation. */
const taking = (input: Input, { pendingCut }: TaskState): Omit<Fact<"turn.started">, "type"> => ({
  input: input.input,
  messageId: input.messageId,
  isFollowUp: input.isFollowUp,
  takesMessage: input.joinedAt || input.isFollowUp ? undefined : input.messageSeq,
  cutsFrom: pendingCut,
});
