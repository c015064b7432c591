import {
  type CallToolResult,
  Client,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { isTooDeep, type Json, type JsonObject, messageOf } from "../../run/json.ts";
import { LIMITS } from "../../run/limits.ts";
import { renderTarget, secretsOf, withEnv } from "../boundary.ts";
import type { Server } from "../config.ts";
import { bounded } from "../transport.ts";
import { parseIfJson } from "./body.ts";
import type { Described } from "./mcp.ts";
import type { Remote, Sending, Verdict } from "./tool.ts";

type Connection = Pick<Sending, "view" | "io" | "signal"> & { callId?: string };

/** JSON-RPC's codes for a request that was turned away before anything ran. */
const NOT_RUN = [-32600, -32601, -32602];

export const mcpAction = (server: Server, name: string): Remote => ({
  secrets: (env) => secretsOf(env, server.headers, server.url),

  async send(sending) {
    let status = 0;
    let client: Client;
    try {
      client = await connect(server, sending, (response) => {
        status = response.status;
      });
    } catch (thrown) {
      const verdict = status === 401 || status === 403 ? "refused" : "busy";
      return { verdict, error: `Its server cannot be reached: ${messageOf(thrown)}` };
    }
    try {
      status = 0;
      const options = { signal: sending.signal, timeout: LIMITS.attemptMs };
      return verdictOf(await client.callTool({ name, arguments: sending.args }, options));
    } catch (thrown) {
      if (status === 429) return { verdict: "busy", error: messageOf(thrown) };
      const code = (thrown as { code?: number }).code ?? 0;
      if (!NOT_RUN.includes(code) && (status < 400 || status >= 500)) throw thrown;
      return { verdict: "refused", error: messageOf(thrown) };
    } finally {
      await client.close();
    }
  },
});

export async function listTools(
  server: Server,
  connection: Connection,
): Promise<Record<string, Described>> {
  const client = await connect(server, connection);
  try {
    const { tools } = await client.listTools(undefined, { signal: connection.signal });
    return Object.fromEntries(
      tools
        .filter((tool) => Object.hasOwn(server.tools, tool.name) && !isTooDeep(tool.inputSchema))
        .map(({ name, description = "", inputSchema }) => [
          name,
          { description, parameters: inputSchema as JsonObject },
        ]),
    );
  } finally {
    await client.close();
  }
}

async function connect(
  server: Server,
  { view, io, signal, callId }: Connection,
  onAnswer?: (response: Response) => void,
): Promise<Client> {
  const target = renderTarget(server, withEnv(view.scope, io.env), view.config.hosts);
  if (!target.ok) throw new Error(target.message);
  const { url, headers } = target.value;
  if (callId) headers.set("idempotency-key", callId);
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers },
    fetch: async (input, init) => {
      const response = await io.fetch(input, init);
      if (init?.method === "POST") onAnswer?.(response);
      return bounded(response);
    },
  });
  const client = new Client(
    { name: "troika", version: "1" },
    { versionNegotiation: { mode: "auto" } },
  );
  await client.connect(transport, { signal });
  return client;
}

function verdictOf({ content, structuredContent, isError }: CallToolResult): Verdict {
  const text = content
    .map((part) => {
      if (part.type === "text") return part.text;
      if (part.type === "resource_link") return `[a link to ${part.uri}]`;
      if (part.type !== "resource") return `[${part.type} of type ${part.mimeType}]`;
      return "text" in part.resource ? part.resource.text : `[binary data at ${part.resource.uri}]`;
    })
    .join("\n");
  if (isError) return { verdict: "refused", error: text };
  const structured = isTooDeep(structuredContent) ? undefined : (structuredContent as Json);
  return { verdict: "ok", body: structured ?? parseIfJson(text) };
}
