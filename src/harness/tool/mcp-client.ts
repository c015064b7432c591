import type { CallToolResult } from "@modelcontextprotocol/client";
import {
  canonical,
  isObject,
  isTooDeep,
  type Json,
  type JsonObject,
  messageOf,
  parseJson,
  wordsIn,
} from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Server } from "../config.ts";
import { secretsOf } from "../secrets.ts";
import type { Described } from "./mcp.ts";
import { httpStatusOf, inSession, Unreachable, Unsendable } from "./mcp-session.ts";
import { parseIfJson } from "./response-body.ts";
import type { Remote, Verdict } from "./tool.ts";
import { isTurnedAway } from "./tool.ts";

/** JSON-RPC's codes for a request that was turned away before anything ran. */
const NOT_RUN = [-32600, -32601, -32602];

export const mcpAction = (serverName: string, server: Server, name: string): Remote => ({
  secrets: (env) => secretsOf(env, server),
  headers: server.headers,
  definition: { url: server.url, headers: server.headers },

  async send(sending) {
    const options = { signal: sending.signal, timeout: LIMITS.attemptMs };
    try {
      return await inSession(serverName, server, sending, async (client) =>
        verdictOf(await client.callTool({ name, arguments: sending.args }, options)),
      );
    } catch (thrown) {
      const error = messageOf(thrown);
      if (thrown instanceof Unreachable) {
        if (thrown.cause instanceof Unsendable)
          return { verdict: "refused", error: `It was not sent: ${error}.` };
        const isLockedOut = [401, 403].includes(httpStatusOf(thrown.cause) ?? 0);
        const verdict = isLockedOut ? "refused" : "busy";
        return { verdict, error: `Its server cannot be reached: ${error}` };
      }
      const status = httpStatusOf(thrown) ?? 0;
      if (status === 429) return { verdict: "busy", error };
      const code = (thrown as { code?: number }).code ?? 0;
      if (!NOT_RUN.includes(code) && !isTurnedAway(status)) throw thrown;
      return { verdict: "refused", error };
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
