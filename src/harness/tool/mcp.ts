import { type CallEnd, type CallStart, done, type Spec } from "../../run/events.ts";
import type { Kind } from "../../run/kind.ts";
import { NOTHING, type Ref } from "../../run/values.ts";
import { type JsonObject, messageOf, toJson } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, digest } from "../../util/text.ts";
import { redact, redactText } from "../redact.ts";
import type { HarnessContext, HarnessIo } from "../run-context.ts";
import { secretsOf, secretsOfUser } from "../secrets.ts";
import { signed, signingFor } from "../signing.ts";
import { watched } from "../transport.ts";
import { listTools } from "./mcp-client.ts";
import { lockOutIn } from "./mcp-failures.ts";
import type { Tool } from "./tool.ts";

export type Described = { description: string; parameters: JsonObject };

/** A server's allow-listed tools by their own names, as it described them in one turn. */
export interface Listing {
  turn: number;
  tools: Ref<Record<string, Described> | null>;
}

declare module "../../run/events.ts" {
  interface EventMap {
    "mcp.started": CallStart & { server: string };
    "mcp.finished": CallEnd & {
      server: string;
      ok: boolean;
      tools: Listing["tools"];
      error?: string;
    };
  }
}

const LISTING_SECONDS = 10;

/**
 * Names an MCP tool for a model. MCP allows dots and 128 characters, and providers allow neither.
 */
export function offeredName(server: string, tool: string): string {
  const name = `${server}_${tool}`.replace(/[^\w-]/g, "_");
  return name.length <= 64 ? name : `${name.slice(0, 55)}_${digest(tool).slice(0, 8)}`;
}

export function listed({ server }: Tool, context: HarnessContext): Described | undefined {
  const listing = server && context.shared.listings[`mcp.${server.name}`];
  const tools = listing && context.read(listing.tools);
  return server && tools && Object.hasOwn(tools, server.tool) ? tools[server.tool] : undefined;
}

/**
 * Returns the listing run to start first, if one of these tools is on an MCP server whose tools
 * have not been listed in this turn.
 */
export function listingFor(tools: Tool[], { shared, turn }: HarnessContext): Spec | undefined {
  const server = tools.find(
    ({ server }) => server && shared.listings[`mcp.${server.name}`]?.turn !== turn,
  )?.server;
  return server && { kind: "listing", name: server.name };
}

/** Asks a server for its tools, with no retry. If it is down, they keep their last descriptions. */
export const listingRun: Kind<Spec, { name: string; asked: boolean }, HarnessContext> = {
  init: ({ name }) => ({ name, asked: false }),

  fold(state, signal, { shared, turn }) {
    if (signal.type !== "mcp.finished") return;
    state.asked = true;
    const key = `mcp.${state.name}`;
    const tools = signal.ok ? signal.tools : (shared.listings[key]?.tools ?? NOTHING);
    shared.listings[key] = { turn, tools };
  },

  next({ name, asked }, context) {
    if (context.occupied) return undefined;
    const server = context.config.mcp[name];
    if (asked || !server) return { end: done(NOTHING) };
    const about = { type: "mcp.finished", server: name, usage: {} } as const;
    const perform = async (io: HarnessIo) => {
      const signing = await signingFor(server.headers, context, io);
      const secrets = (): string[] => [
        ...secretsOfUser(io.env, context.sealedSecrets),
        ...("secrets" in signing ? signing.secrets : []),
      ];
      try {
        const tools = await watched(io, LISTING_SECONDS, async ({ signal }) =>
          listTools(name, server, { context, io, signal, signing: signed(signing) }),
        );
        return {
          ...about,
          ok: true,
          tools: io.keep(redact(toJson(tools), secrets(), []) as typeof tools),
        };
      } catch (thrown) {
        const error = redactText(
          lockOutIn(thrown) ?? messageOf(thrown),
          [...secretsOf(io.env, server), ...secrets()],
          context.config.redact,
        );
        return { ...about, ok: false, tools: NOTHING, error: clip(error, LIMITS.quoteBytes) };
      }
    };
    return { attempt: { started: { type: "mcp.started", server: name }, perform } };
  },
};
