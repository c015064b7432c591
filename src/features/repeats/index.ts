import { z } from "zod";
import { standingWrites } from "../../harness/tool/call-log.ts";
import type { Feature } from "../../run/feature.ts";
import { logOf } from "../../task/views/log.ts";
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

  // A graph that has written would make the same writes again.
  keepsReply(messageSeq, journal) {
    const { state, config, values } = journal;
    if (!config.graphs[state.agent]) return false;
    const turn = logOf(journal).findLast(({ seq }) => seq === messageSeq)?.turn;
    return standingWrites({ shared: state.shared, read: values.read }, messageSeq).some(
      (write) => write.turn === turn && !config.catalog[write.tool]?.repeatable,
    );
  },
};
