import { z } from "zod";
import type { AgentSpec } from "../../loop/state.ts";
import { delegate, nodeType, usualInput } from "../node-type.ts";

export const agent = nodeType({
  settings: () =>
    z.object({
      agent: z.string(),
      history: z
        .boolean()
        .optional()
        .describe("Shows an agent the earlier conversation and its writes."),
      stream: z.boolean().optional().describe("Streams an agent's text to the user."),
    }),
  input: usualInput,
  check: (node, check, { names }) => check.at("agent").name("agent", node.agent, names.agents),
  result: (node, config) => config.agents[node.agent]?.output,

  next(node, visit) {
    const child: AgentSpec = {
      kind: "agent",
      name: node.agent,
      input: visit.input,
      history: node.history ? "copy" : undefined,
      stream: node.stream || undefined,
    };
    return delegate(visit, child);
  },
});
