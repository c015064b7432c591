import { agentsIn } from "../../graph/check.ts";
import { toolsListedBy } from "../../loop/check.ts";
import type { Caller, Refusal } from "../../task/access.ts";
import { refuse, SIDE_CALL } from "../../task/access.ts";
import type { Journal } from "../../task/journal/journal.ts";
import type { JournalReader } from "../../task/journal/reader.ts";

/** A tenant who gives an agent `hand_off` has staff who expect to be asked. */
export function mayHandOff({ state: { agent }, config }: JournalReader): boolean {
  const agents = config.graphs[agent] ? agentsIn(agent, config) : [agent];
  return agents.some((name) => toolsListedBy(config, name).includes("hand_off"));
}

/** Asks for a person. No model takes part, so this works while one is down or a budget is spent. */
export function escalate(journal: Journal, caller: Caller): Refusal | undefined {
  const { state } = journal;
  if (state.isSideCall) return SIDE_CALL;
  if (!mayHandOff(journal))
    return refuse("conflict", `"${state.agent}" has no hand_off, so no staff expect to be asked.`);
  if (!state.shared.wantsPerson) journal.append({ type: "task.escalated", by: caller.id });
  return undefined;
}

export function dismiss(journal: Journal, caller: Caller): undefined {
  const { features, state } = journal;
  if (features.some((feature) => feature.needsStaffSince?.(state.shared)))
    journal.append({ type: "task.dismissed", by: caller.id });
}
