import type { Pinned } from "../../config/configs.ts";
import type { Caller, Refusal } from "../../task/access.ts";
import { mayStart, NO_TASK, refuse } from "../../task/access.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { createdIn } from "../../task/journal/reader.ts";

export interface Claim {
  /** The visitor whose token the route has verified. */
  visitor: string;
  user: string;
  config: Pinned;
}

/** Gives a visitor's task to a user. It is safe to repeat. */
export function claim(
  journal: Journal,
  _caller: Caller,
  { visitor, user, config }: Claim,
): Refusal | undefined {
  const { state } = journal;
  if (state.user === user && createdIn(journal).user === visitor) return undefined;
  if (state.user !== visitor) return NO_TASK;
  if (journal.store.has("sent")) {
    return refuse(
      "conflict",
      "A chat protocol finds its task by the user's id, so this one cannot change hands.",
    );
  }
  const current = journal.compile(config);
  const entry = current.agents[state.agent] ?? current.graphs[state.agent];
  if (!state.forkedFrom && !mayStart({ id: user, role: "user" }, entry, current))
    return refuse(
      "conflict",
      `"${state.agent}" is not public, so a signed-in user could not go on with it.`,
    );
  journal.append({ type: "task.claimed", by: user, from: visitor });
  rejectFormerUsersApprovals(journal);
  return undefined;
}

/** A turn that works for the visitor would make the call in their name, and they are no longer there to approve it. */
export function rejectFormerUsersApprovals(journal: Journal): void {
  if (!journal.state.current?.user) return;
  const why = "The user has signed in, and must ask for this call again";
  for (const { ask, path } of [...(journal.tree?.asking.values() ?? [])]) {
    if (ask?.kind === "approval" && ask.for === "user")
      journal.append({ type: "ask.answered", askId: ask.id, decision: "reject", why }, { path });
  }
}
