import { z } from "zod";
import { done } from "../../run/events.ts";
import { NOTHING } from "../../run/values.ts";
import { nodeType } from "../node-type.ts";

export const sleep = nodeType({
  settings: () =>
    z.object({
      sleep: z.number().nonnegative().describe("Waits this many seconds, through any restart."),
    }),
  silent: true,

  next(node, _visit, context) {
    const until = context.startedAt + Math.ceil(node.sleep * 1000);
    return context.now < until ? { until } : { end: done(NOTHING) };
  },
});
