import { z } from "zod";
import { pathOfTool } from "../../harness/tool/tool.ts";
import type { Feature } from "../../run/feature.ts";
import { groundingCheck, groundingRun, problemWithPath } from "./check.ts";
import { retestGrounding } from "./retest.ts";
import { groundsOf } from "./sources.ts";

const toolKeys = {
  grounded: z
    .array(z.string().regex(/^[^.]+(\.[^.]+)*$/, "a path such as items.id"))
    .describe("The arguments whose values must have come from a person or a trusted result."),
};
type Keys = typeof toolKeys;

declare module "../../harness/hooks.ts" {
  interface ToolKeys extends Keys {}
}

export const grounding: Feature = {
  name: "grounding",
  keys: { tool: toolKeys },
  kinds: { grounding: groundingRun },
  callCheck: groundingCheck,
  retest: retestGrounding,
  storesInTask: {
    left: ["literals", "standing_messages"],
    afterRestore: ["DELETE FROM meta WHERE key = 'groundsSeq'"],
  },

  checkConfig({ catalog }, _names, check) {
    for (const [name, tool] of Object.entries(catalog)) {
      for (const [index, path] of tool.grounded?.entries() ?? []) {
        check
          .at(...pathOfTool(name, tool), "grounded", index)
          .report(problemWithPath(path, tool.parameters));
      }
    }
  },

  needsGrounds: ({ catalog }) => Object.values(catalog).some((tool) => tool.grounded),

  io: (journal) => ({
    grounds: () =>
      journal.features.some((each) => each.needsGrounds?.(journal.config))
        ? groundsOf(journal)
        : undefined,
  }),
};
