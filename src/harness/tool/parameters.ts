import type { JsonObject } from "../../util/json.ts";
import type { HarnessContext } from "../run-context.ts";
import { listed } from "./mcp.ts";
import type { Tool } from "./tool.ts";

/** The schema of a tool's arguments, from its settings or else from its MCP server. */
export const parametersOf = (tool: Tool, context: HarnessContext): JsonObject =>
  tool.parameters ?? listed(tool, context)?.parameters ?? { type: "object" };
