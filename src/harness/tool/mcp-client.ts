import type { CallToolResult } from "@modelcontextprotocol/client";
import {
  canonical,
  isObject,
  isTooDeep,
  type Json,
  type JsonObject,
  parseJson,
  wordsIn,
} from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Server } from "../config.ts";
import { secretsOf } from "../secrets.ts";
import type { Described } from "./mcp.ts";
import { METHOD_NOT_FOUND, verdictOfFailure, WANTS_ELICITATION } from "./mcp-failures.ts";
import { inSession } from "./mcp-session.ts";
import { parseIfJson } from "./response-body.ts";
import type { Remote, Verdict } from "./tool.ts";

export const mcpAction = (serverName: string, server: Server, name: string): Remote => ({
  secrets: (env) => secretsOf(env, server),
  headers: server.headers,
  definition: { url: server.url, headers: server.headers },

  async send(sending) {
    const options = { signal: sending.signal, timeout: LIMITS.attemptMs };
    let hasElicited = false;
    try {
      const verdict = await inSession(serverName, server, sending, async (client) => {
        // A server of the older protocol asks with a request of its own, while the call is open.
        client.fallbackRequestHandler = ({ method }) => {
          hasElicited ||= method === "elicitation/create";
          throw Object.assign(new Error("Method not found"), { code: METHOD_NOT_FOUND });
        };
        return verdictOf(await client.callTool({ name, arguments: sending.args }, options));
      });
      if (!hasElicited || verdict.verdict !== "refused") return verdict;
      return { ...verdict, error: `${WANTS_ELICITATION} ${verdict.error}` };
    } catch (thrown) {
      const verdict = verdictOfFailure(thrown, hasElicited);
      if (!verdict) throw thrown;
      return verdict;
    }
  },
});

/** A server's descriptions of the tools that the config lists, by their own names. */
export function listTools(
  name: string,
  server: Server,
  link: Parameters<typeof inSession>[2],
): Promise<Record<string, Described>> {
  return inSession(name, server, link, async (client) => {
    const { tools } = await client.listTools(undefined, { signal: link.signal });
    return Object.fromEntries(
      tools
        .filter((tool) => Object.hasOwn(server.tools, tool.name) && !isTooDeep(tool.inputSchema))
        .map(({ name, description = "", inputSchema }) => [
          name,
          { description, parameters: inputSchema as JsonObject },
        ]),
    );
  });
}

function verdictOf({ content, structuredContent, isError }: CallToolResult): Verdict {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `[a link to ${part.uri}]`;
    if (part.type !== "resource") return `[${part.type} of type ${part.mimeType}]`;
    return "text" in part.resource ? part.resource.text : `[binary data at ${part.resource.uri}]`;
  });
  const body = isTooDeep(structuredContent) ? undefined : (structuredContent as Json | undefined);
  const hasBody = body !== undefined && body !== null;
  const text = (hasBody ? notRepeating(body, parts) : parts).join("\n");
  if (isError) return { verdict: "refused", error: text, detail: body };
  return hasBody ? { verdict: "ok", body, text } : { verdict: "ok", body: parseIfJson(text) };
}

/**
 * Drops the text parts that only repeat the structured data. Most servers send it as text too,
 * either whole or without the object that wraps a plain value.
 */
function notRepeating(data: Json, parts: string[]): string[] {
  const inner = isObject(data) ? Object.values(data) : [];
  const values = new Set([data, ...inner, ...inner.flat()].map(canonical));
  const words = new Set(wordsIn(data));
  return parts.filter((part) => {
    const parsed = parseJson(part);
    return !words.has(part) && !(parsed.ok && values.has(canonical(parsed.value)));
  });
}
