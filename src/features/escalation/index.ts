import type { Summary } from "../../api/task.ts";
import type { Feature } from "../../run/feature.ts";
import { isStaff } from "../../task/access.ts";
import { openAsks } from "../../task/commands/answer.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { isStaffOnly } from "../../task/journal/state.ts";
import { endsTurn } from "../../task/journal/timeline.ts";
import { isDeskOpen } from "../../task/views/notices.ts";
import { dismiss, escalate, mayHandOff } from "./commands.ts";
import { escalationRoutes } from "./routes.ts";
import { foldEscalation } from "./state.ts";

declare module "../../task/commands/commands.ts" {
  interface Commands {
    escalate: typeof escalate;
    dismiss: typeof dismiss;
  }
}

export const escalation: Feature = {
  name: "escalation",
  commands: { escalate, dismiss },
  routes: escalationRoutes,
  audited: { "task.dismissed": "task.dismissed" },
  needsStaffSince: ({ escalatedAt }) => escalatedAt,

  react(event, journal) {
    if (!endsTurn(event) || (event.status !== "stopped" && event.status !== "failed")) return;
    const { state } = journal;
    const { author, isFollowUp } = state.current ?? {};
    const owesReply = author === "user" || (isFollowUp && event.turn !== state.unaskedTurn);
    const isForCustomer = owesReply && !isStaffOnly(state) && !state.isSideCall;
    if (isForCustomer && event.reason.code !== "refused" && mayHandOff(journal))
      journal.append({ type: "task.escalated" });
  },

  fold: foldEscalation,

  views: {
    task(journal, viewer) {
      const { escalatedAt, wantsPerson } = journal.state.shared;
      if (!isStaff(viewer)) return { person: personFor(journal) };
      return escalatedAt ? { escalated: wantsPerson ? "byUser" : "byAgent" } : {};
    },
    // These change the user's notice, so their client must hear of them.
    event: ({ type }, viewer) =>
      (type === "task.escalated" || type === "task.dismissed") && !isStaff(viewer) ? {} : undefined,
  },
};

function personFor(journal: JournalReader): Summary["person"] {
  const { state } = journal;
  const isHandedOff = openAsks(journal).some(({ ask }) => ask.handOff);
  return {
    canAsk: mayHandOff(journal),
    isAsked: isHandedOff || state.shared.escalatedAt !== undefined || state.heldSince !== undefined,
    isDeskOpen: isDeskOpen(journal),
  };
}
