import { z } from "zod";
import { nameSchema } from "../../expr/checker.ts";
import { resultOf } from "../config.ts";
import { nodeType } from "../node-type.ts";
import { join } from "./join.ts";

export const parallel = nodeType({
  settings: (node) => z.object({ parallel: z.record(nameSchema, node) }),

  inner: (node) => ({
    nodes: Object.fromEntries(
      Object.entries(node.parallel).map(([name, branch]) => [`parallel.${name}`, branch]),
    ),
  }),

  result: (node, config) => ({
    properties: Object.fromEntries(
      Object.entries(node.parallel).map(([name, branch]) => [name, resultOf(branch, config) ?? {}]),
    ),
  }),

  next(node, visit, context) {
    const names = Object.keys(node.parallel);
    const unstarted = names[visit.started];
    if (unstarted && !visit.fatal) return { start: visit.branch(`parallel.${unstarted}`) };
    return join(visit, context, (results) =>
      Object.fromEntries(names.map((name) => [name, results.get(name) ?? null])),
    );
  },
});
