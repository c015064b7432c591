import { summarySchema } from "../../api/task.ts";
import { retrying } from "../../durable/stubs.ts";
import { agentsIn } from "../../graph/check.ts";
import { route } from "../../http/api.ts";
import { taskIn, waitSchema } from "../../http/tasks.ts";
import { toolsListedBy } from "../../loop/check.ts";
import type { Feature } from "../../run/feature.ts";
import type { Caller } from "../../task/access.ts";
import { isStaff } from "../../task/access.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { isStaffOnly } from "../../task/journal/state.ts";
import { endsTurn } from "../../task/journal/timeline.ts";
import { foldEscalation } from "./state.ts";

declare module "../../task/commands/commands.ts" {
  interface Commands {
    dismiss: typeof dismiss;
  }
}

function dismiss(journal: Journal, caller: Caller): undefined {
  if (journal.state.shared.escalatedAt) journal.append({ type: "task.dismissed", by: caller.id });
}

/** A tenant who gives an agent `hand_off` has staff who expect to be asked. */
function mayHandOff({ state: { agent }, config }: Journal): boolean {
  const agents = config.graphs[agent] ? agentsIn(agent, config) : [agent];
  return agents.some((name) => toolsListedBy(config, name).includes("hand_off"));
}

export const escalation: Feature = {
  name: "escalation",
  commands: { dismiss },
  audited: { "task.dismissed": "task.dismissed" },
  needsStaffSince: ({ escalatedAt }) => escalatedAt,

  react(event, journal) {
    if (!endsTurn(event) || (event.status !== "stopped" && event.status !== "failed")) return;
    const { state } = journal;
    const isForCustomer =
      state.current?.author === "user" && !isStaffOnly(state) && !state.isSideCall;
    if (isForCustomer && event.reason.code !== "refused" && mayHandOff(journal))
      journal.append({ type: "task.escalated" });
  },

  fold: foldEscalation,

  views: {
    // A dismissal changes the user's notice, so their client must hear of it.
    event: ({ type }, viewer) => (type === "task.dismissed" && !isStaff(viewer) ? {} : undefined),
  },

  routes: (app) =>
    route(app, {
      on: "POST /v1/tasks/{id}/dismiss",
      summary: "Takes a task whose agent could not go on out of the Inbox, with no reply",
      role: "staff",
      query: waitSchema,
      answer: summarySchema,
      handle: (request) =>
        retrying(() =>
          taskIn(request).change("dismiss", request.caller, undefined, request.query.wait),
        ),
    }),
};
