import type {
  Client,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { extend } from "../../expr/expression.ts";
import { messageOf } from "../../util/json.ts";
import { lazy } from "../../util/lazy.ts";
import { renderToolTarget, withEnv } from "../boundary.ts";
import type { Server } from "../config.ts";
import type { Surroundings } from "../model/endpoint.ts";
import type { Env, Fetch } from "../run-context.ts";
import type { Signing } from "../signing.ts";
import { bounded } from "../transport.ts";
import { withExactNumbers } from "./mcp-numbers.ts";

export const loadMcp = lazy(() => import("./mcp-sdk.ts"));

/** What a stateful server knows a client by. */
export interface Session {
  sessionId: string;
  protocolVersion?: string;
}

/** One turn's sessions, by the server's name. They are stored, so they last through any wait. */
export interface Sessions {
  get(server: string): Session | undefined;
  set(server: string, session: Session): void;
}

/** What one piece of work needs in order to reach an MCP server. */
export interface Link {
  context: Surroundings;
  io: { fetch: Fetch; env: Env };
  signal: AbortSignal;
  signing: Signing;
  callId?: string;
}

/** No session could be opened, so the server was asked to do nothing. */
export class Unreachable extends Error {}

/** The request could not be filled in, so trying again would not help. */
export class Unsendable extends Error {}

/** Does `work` in the turn's session with a server, opening a new one if the server has lost it. */
export async function inSession<T>(
  name: string,
  server: Server,
  link: Link & { io: { sessions: Sessions } },
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const { sessions } = link.io;
  const attempt = async (client: Client): Promise<T> => work(client).finally(() => client.close());
  const known = sessions.get(name);
  if (known) {
    try {
      return await attempt((await connect(server, link, known)).client);
    } catch (thrown) {
      if (!isSessionLost(thrown)) throw thrown;
    }
  }

  const { client, session } = await connect(server, link);
  const latest = sessions.get(name);
  if (session && latest && latest.sessionId !== known?.sessionId) {
    // A call that runs beside this one has opened a session first, and the two must share it.
    await client.close();
    await closeSession(server, link, session).catch(() => {});
    return attempt((await connect(server, link, latest)).client);
  }
  if (session) sessions.set(name, session);
  return attempt(client);
}

/** Closes a session. One that the server no longer has counts as closed. */
export async function closeSession(server: Server, link: Link, session: Session): Promise<void> {
  const transport = await transportTo(server, link, session);
  await transport.terminateSession().catch((thrown) => {
    if (!isSessionLost(thrown)) throw thrown;
  });
}

/** The error is known by its name, since its class would need the library to be loaded. */
export function httpStatusOf(thrown: unknown): number | undefined {
  if (!(thrown instanceof Error)) return undefined;
  if (thrown.name === "InsufficientScopeError") return 403;
  return thrown.name === "SdkHttpError" ? (thrown as SdkHttpError).status : undefined;
}

/**
 * The protocol reports a lost session with 404, but servers that follow the SDK's examples use 400.
 */
function isSessionLost(thrown: unknown): boolean {
  const status = httpStatusOf(thrown);
  return status === 404 || (status === 400 && /session/i.test(String(thrown)));
}

async function connect(
  server: Server,
  link: Link,
  known?: Session,
): Promise<{ client: Client; session?: Session }> {
  const sdk = await loadMcp();
  const client = new sdk.Client(
    { name: "troika", version: "1" },
    { versionNegotiation: { mode: "auto" } },
  );
  try {
    const transport = await transportTo(server, link, known);
    await client.connect(transport, { signal: link.signal });
    const { sessionId, protocolVersion } = transport;
    return { client, session: sessionId ? { sessionId, protocolVersion } : undefined };
  } catch (cause) {
    throw new Unreachable(messageOf(cause), { cause });
  }
}

async function transportTo(
  server: Server,
  link: Link,
  known?: Session,
): Promise<StreamableHTTPClientTransport> {
  const sdk = await loadMcp();
  const { context, io, callId, signing } = link;
  const target = renderToolTarget(
    server,
    withEnv(extend(context.scope, signing.scope), io.env),
    context,
    io.env,
  );
  if (!target.ok) throw new Unsendable(target.message);
  const { url, headers } = target.value;
  if (callId) headers.set("idempotency-key", callId);
  const Transport = known ? sdk.SharedTransport : sdk.StreamableHTTPClientTransport;
  return new Transport(url, {
    ...known,
    requestInit: { headers },
    async fetch(input, init) {
      const response = bounded(await signing.wrap(io.fetch)(input, init));
      // In a list of tools, a long number is a schema's bound, which must stay a number.
      return callId ? withExactNumbers(response) : response;
    },
  });
}
