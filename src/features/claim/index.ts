import type { Feature } from "../../run/feature.ts";
import { passTo } from "../../task/journal/state.ts";
import { claim, rejectFormerUsersApprovals } from "./claim.ts";
import { claimRoutes } from "./routes.ts";

declare module "../../task/commands/commands.ts" {
  interface Commands {
    claim: typeof claim;
  }
}

export const claims: Feature = {
  name: "claims",
  commands: { claim },
  routes: claimRoutes,
  audited: { "task.claimed": "task.claimed" },

  fold(event, { state }) {
    if (event.type === "task.claimed") passTo(state, event.by, event.seq);
  },

  react({ type }, journal) {
    if (type === "ask.opened") rejectFormerUsersApprovals(journal);
  },
};
