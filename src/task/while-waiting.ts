// With `whileWaiting: answer`, an agent answers its user while one of its calls waits for staff. The turn's
// agent is suspended, and a second one that may only read answers beside it. This needs the tree and the
// transcript (`loop/steps.ts`) to take part, so it is in the engine and is not a feature.

import { isAboutCall } from "../run/decide.ts";
import type { EventMap } from "../run/events.ts";
import { CANCELLED, isKind } from "../run/events.ts";
import type { Run } from "../run/tree.ts";
import { ROOT, type Tree } from "../run/tree.ts";
import { required } from "../util/assert.ts";
import { holdsAll } from "./access.ts";
import type { Journal } from "./journal/journal.ts";
import type { Input, TaskState } from "./journal/state.ts";

/** Whether the turn waits only for staff to approve or settle a call, and may answer this input meanwhile. */
export function mayAnswerWhileWaiting(input: Input, { state, tree, config }: Journal): boolean {
  const { current, pendingCut } = state;
  if (!tree || !current || config.agents[state.agent]?.whileWaiting !== "answer") return false;

  const [agent, ...others] = tree.root.children;
  const asks = Array.from(tree.asking.values(), (run) => run.ask);
  const isForStaff = asks.every((ask) => ask?.for === "staff" && isAboutCall(ask));
  if (!agent || agent.stop || others.length > 0 || asks.length === 0 || !isForStaff) return false;
  // The answer runs under the turn's permissions, so its sender must hold them all. It must not
  // have the use of somebody else's secrets either.
  if (input.author !== "user" || !holdsAll(input.permissions, current.permissions)) return false;
  if (current.secrets && input.by !== current.by) return false;
  return pendingCut === undefined || isStillSince(pendingCut, state);
}

/** Suspends the turn's agent, and takes the input up. The turn then starts the agent that answers it. */
export function answerWhileWaiting(
  journal: Journal,
  taking: EventMap["input.taken"],
  at: number,
): void {
  const [agent] = required(journal.tree, "an open turn").root.children;
  journal.append(
    { type: "run.suspended" },
    { path: required(agent, "the agent that waits").path, at },
  );
  journal.append({ type: "input.taken", ...taking }, { path: ROOT, at });
}

/** The agent that answers beside the one that waits, if one does. */
export const answeringRunOf = (tree: Pick<Tree, "runs"> | undefined): Run | undefined =>
  tree?.runs
    .get(ROOT)
    ?.children.values()
    .find(({ spec }) => isKind(spec, "agent") && spec.readsOnly);

/** Ends that agent's answer, and leaves the call waiting. */
export function stopAnswering(journal: Journal): void {
  const run = answeringRunOf(journal.tree);
  if (run && !run.stop) journal.append({ type: "run.stopping", ...CANCELLED }, { path: run.path });
}

/**
 * Whether the turn's agent has been suspended since before this `seq`, so that nothing but answers
 * to the user has happened since.
 */
export const isStillSince = (seq: number, { current }: TaskState): boolean =>
  (current?.stillSince ?? Infinity) < seq;
