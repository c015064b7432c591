import { z } from "zod";
import type { GraphSpec } from "../graph.ts";
import { delegate, nodeType, usualInput } from "../node-type.ts";

export const subgraph = nodeType({
  settings: () => z.object({ graph: z.string() }),
  input: usualInput,
  check: (node, check, { names }) => check.at("graph").name("graph", node.graph, names.graphs),

  next(node, visit) {
    const child: GraphSpec = { kind: "graph", name: node.graph, input: visit.input };
    return delegate(visit, child);
  },
});
