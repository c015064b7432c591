import { z } from "zod";
import type { Config } from "../../config/schema.ts";
import { toolsWhere } from "../../config/upgrade-steps.ts";
import { standingWrites } from "../../harness/tool/call-log.ts";
import type { Feature } from "../../run/feature.ts";
import { messageAt } from "../../task/views/log.ts";
import { repeatCheck } from "./check.ts";
import { foldRepeats } from "./state.ts";

const toolKeys = {
  repeatable: z
    .boolean()
    .describe("The same write may be made again in one task, with no approval for the repeat."),
};
type Keys = typeof toolKeys;

declare module "../../harness/hooks.ts" {
  interface ToolKeys extends Keys {}
}

export const repeats: Feature = {
  name: "repeats",
  keys: { tool: toolKeys },
  initial: () => ({ repeats: { saidSeq: 0, replaced: [] } }),
  fold: foldRepeats,
  callCheck: repeatCheck,

  upgradeSteps: [
    {
      release: 3,
      heading: "Repeated writes",
      find: ({ config }) =>
        toolsWhere(
          config,
          (tool, name) =>
            tool.effect !== "read" &&
            "send" in tool.action &&
            tool.repeatable === undefined &&
            isOffered(name, config),
        ),
      advice:
        "an agent's second call with the same arguments is now held back, so set repeatable: true where it is meant",
    },
  ],

  // A graph that has written would make the same writes again.
  keepsReply(messageSeq, journal) {
    const { state, config, values } = journal;
    if (!config.graphs[state.agent]) return false;
    const turn = messageAt(messageSeq, journal)?.turn;
    return standingWrites({ shared: state.shared, read: values.read }, messageSeq).some(
      (write) => write.turn === turn && !config.catalog[write.tool]?.repeatable,
    );
  },
};

function isOffered(name: string, { agents, groups }: Config): boolean {
  return Object.values(agents)
    .flatMap(({ tools }) => tools)
    .some((listed) => listed === name || groups[listed]?.tools.includes(name));
}
