import { z } from "zod";
import type { Feature } from "../../run/feature.ts";
import { isStaff } from "../../task/access.ts";
import { iso } from "../../util/time.ts";
import { release, releaseAfterSilence, takeOver } from "./commands.ts";
import { restrain } from "./moves.ts";
import { takeoverRoutes } from "./routes.ts";
import { foldTakeover } from "./state.ts";

const deskKeys = {
  releaseAfterSeconds: z
    .number()
    .positive()
    .default(86_400)
    .describe("A takeover ends after staff have been silent this long."),
};
type Keys = typeof deskKeys;

declare module "../../config/hooks.ts" {
  interface DeskKeys extends Keys {}
}

declare module "../../task/commands/commands.ts" {
  interface Commands {
    takeOver: typeof takeOver;
    release: typeof release;
  }
}

export const takeover: Feature = {
  name: "takeover",
  keys: { desk: deskKeys },
  routes: takeoverRoutes,
  commands: { takeOver, release },
  timer: releaseAfterSilence,
  fold: foldTakeover,
  overrule: restrain,
  audited: { "task.takenOver": "takeover", "task.released": "release" },
  saidIn: (event) => (event.type === "task.released" ? event.note : undefined),

  // A user learns the name of whoever has their task, and nothing else of it.
  views: {
    task({ state }, viewer) {
      if (!state.shared.takeover) return {};
      const { by, name, since } = state.shared.takeover;
      const unanswered = state.held.length > 0;
      return { takeover: isStaff(viewer) ? { by, name, since: iso(since), unanswered } : { name } };
    },

    event(event, viewer) {
      if (isStaff(viewer)) return undefined;
      if (event.type === "task.takenOver") return { name: event.name };
      return event.type === "task.released" ? {} : undefined;
    },
  },
};
