import { z } from "zod";
import type { Config } from "../../config/schema.ts";
import { jsonObject } from "../../expr/schema.ts";
import { mermaidOf, pictureOf } from "../../graph/picture.ts";
import { type App, route } from "../api.ts";
import { requireAgent, startable } from "../tasks.ts";

const cardSchema = z.object({
  name: z.string(),
  kind: z.enum(["agent", "graph"]),
  description: z.string().optional(),
  public: z.boolean(),
  files: z.boolean().describe("Users may send it files."),
  input: jsonObject.optional().describe("The JSON Schema of a graph's input."),
});

function cardOf(name: string, { agents, graphs }: Config): z.infer<typeof cardSchema> {
  const graph = graphs[name];
  const entry = graph ?? agents[name];
  const kind = graph ? "graph" : "agent";
  return {
    name,
    kind,
    description: entry?.description,
    public: !!entry?.public,
    files: !!entry?.files,
    input: graph?.input,
  };
}

export function agentRoutes(app: App): void {
  route(app, {
    on: "GET /v1/agents",
    summary: "Lists the agents and graphs that the caller may start",
    isList: true,
    answer: z.object({ agents: z.array(cardSchema) }),
    async handle({ env, deployment, caller }) {
      const { config } = await deployment.current(env);
      return { agents: startable(caller, config).map((name) => cardOf(name, config)) };
    },
  });

  route(app, {
    on: "GET /v1/agents/{name}",
    summary: "Describes an agent, or a graph's nodes and exits",
    role: "staff",
    answer: cardSchema.extend({
      start: z.string().optional(),
      nodes: z.array(z.looseObject({ name: z.string(), type: z.string() })).optional(),
      mermaid: z.string().optional(),
      model: z.string().optional(),
      mode: z.string().optional(),
      tools: z.array(z.string()).optional(),
      limits: z.record(z.string(), z.number()),
    }),
    async handle({ env, deployment, caller, params: { name = "" } }) {
      const { config } = await deployment.current(env);
      requireAgent(name, caller, config);
      const graph = config.graphs[name];
      if (!graph) {
        const { model, mode, tools, limits } = config.agents[name] ?? {};
        return { ...cardOf(name, config), model, mode, tools, limits };
      }
      const picture = { nodes: pictureOf(graph, config), mermaid: mermaidOf(graph, config) };
      return { ...cardOf(name, config), start: graph.start, limits: graph.limits, ...picture };
    },
  });
}
