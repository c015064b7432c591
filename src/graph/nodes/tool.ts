import { z } from "zod";
import type { ToolSpec } from "../../harness/tool/state.ts";
import { delegate, nodeType, usualInput } from "../node-type.ts";

export const tool = nodeType({
  settings: () => z.object({ tool: z.string() }),
  input: (node, usual) => usualInput(node, usual === "${input}" ? {} : usual),
  check: (node, check, { names }) => check.at("tool").name("tool", node.tool, names.tools),

  next(node, visit) {
    const child: ToolSpec = { kind: "tool", name: node.tool, tool: node.tool, input: visit.input };
    return delegate(visit, child);
  },
});
