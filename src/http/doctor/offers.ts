import type { HarnessConfig } from "../../harness/config.ts";
import type { ToolOffer } from "../../harness/model/prompt.ts";
import type { Described } from "../../harness/tool/mcp.ts";
import { offerableSchema } from "../../harness/tool/offer.ts";

/** What each MCP server said of its tools, by the server's name. */
export type Listings = Map<string, Record<string, Described>>;

/** These tools as a model is offered them, once every group among them is open. */
export function offersOf(names: string[], config: HarnessConfig, listings: Listings): ToolOffer[] {
  const opened = names.flatMap((name) => config.groups[name]?.tools ?? []);
  return [...new Set([...names, ...opened])].flatMap((name) => {
    const tool = config.catalog[name];
    if (!tool) return [];
    const listed = tool.server && listings.get(tool.server.name)?.[tool.server.tool];
    return {
      name,
      description: tool.description || (listed?.description ?? ""),
      parameters: offerableSchema(tool.parameters ?? listed?.parameters ?? { type: "object" }),
    };
  });
}
