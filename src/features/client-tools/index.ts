import { z } from "zod";
import { failed } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import { SCHEDULE } from "../../task/access.ts";
import { doubtOpenWrites, IN_BROWSER } from "./action.ts";
import { checkClientTools } from "./check.ts";

const toolKeys = {
  client: z
    .boolean()
    .describe("The user's browser runs it. It has no http, and is a read by default."),
};
type Keys = typeof toolKeys;

declare module "../../harness/hooks.ts" {
  interface ToolKeys extends Keys {}
}

export const clientTools: Feature = {
  name: "clientTools",
  keys: { tool: toolKeys },
  tools: ({ tools }) =>
    Object.fromEntries(
      Object.entries(tools).flatMap(([name, { client }]) => (client ? [[name, IN_BROWSER]] : [])),
    ),
  checkConfig: checkClientTools,
  afterRestore: doubtOpenWrites,

  fold({ type }, { state }, taken) {
    if (type !== "turn.started" || !taken) return;
    const isAway = taken.isTextOnly || taken.isFollowUp || taken.by.startsWith(SCHEDULE);
    state.shared.lacksBrowser = isAway || undefined;
  },

  // An agent is not offered such a tool then, but a graph's node may still name it.
  callCheck: {
    isEarly: true,
    next: ({ tool }, { shared }) =>
      tool.client && !tool.stub && shared.lacksBrowser
        ? { end: failed("tool", "This tool runs in the user's browser, and they have none open.") }
        : "pass",
  },
};
