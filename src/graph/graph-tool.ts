import { mapSchema } from "../expr/schema.ts";
import type { ToolSource } from "../harness/tool/tool.ts";
import { delegatingTo } from "../loop/builtins/sub-agent.ts";
import type { JsonObject } from "../util/json.ts";
import type { Graph } from "./config.ts";

/** Offers a graph as a tool. It needs no approval, because its own calls get theirs. */
export const graphTool = (name: string, { description, input }: Graph): ToolSource => ({
  description: description ?? `Runs the flow ${name}.`,
  parameters: {
    type: "object",
    properties: { input: input ? nested(input) : { description: "All that it needs to know." } },
    ...(input && { required: ["input"] }),
  },
  effect: "write",
  approval: "none",
  action: { ...delegatingTo("graph", name), isOneWrite: true },
});

/** A schema's references to its own parts must follow it to its new place. */
const nested = ({ $id, $schema, ...schema }: JsonObject): JsonObject =>
  mapSchema(schema, (each) =>
    typeof each.$ref === "string"
      ? { ...each, $ref: each.$ref.replace(/^#(?=\/|$)/, "#/properties/input") }
      : each,
  );
