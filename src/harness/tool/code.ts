import { Buffer } from "node:buffer";
import { z } from "zod";
import type { User } from "../../run/kind.ts";
import { catching, type JsonObject, parseJson } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { isAllowedHost } from "../boundary.ts";
import type { ToolSettings } from "../config.ts";
import type { Env, Fetch } from "../run-context.ts";
import { TooLarge } from "../transport.ts";
import type { Remote, Sending, Verdict } from "./tool.ts";

export interface ToolContext<Bindings = Env> {
  env: Bindings;
  user: User;
  taskId: string;
  /** This id is the same on every attempt and after any crash, so use it as the idempotency key. */
  callId: string;
  /** This signal aborts on a timeout. If the tool is a read, it also aborts on a cancel. */
  signal: AbortSignal;
  /** Keeps to the allowed hosts, carries the trace, and follows no redirect. */
  fetch: Fetch;
  /** If the tool has `callback: true`, the service must post its result to this URL. */
  callbackUrl: string | undefined;
}

export interface CodeTool<Parameters extends z.ZodType = z.ZodType, Bindings = never>
  extends Omit<ToolSettings, "parameters"> {
  description: string;
  parameters: Parameters;
  /** Returns JSON, or `PENDING`. Any error but a `ToolError` leaves the outcome unknown. */
  run(args: z.output<Parameters>, context: ToolContext<Bindings>): unknown;
}

/** Defines a tool in TypeScript. */
export const tool = <Parameters extends z.ZodType, Bindings = Env>(
  definition: CodeTool<Parameters, Bindings>,
): CodeTool<Parameters, Bindings> => definition;

/** Thrown by a tool to say that the call failed for certain and had no effect. */
export class ToolError extends Error {
  /** Whether the same call may succeed later. */
  readonly retry: boolean;

  constructor(message: string, { retry = false }: { retry?: boolean } = {}) {
    super(message);
    this.retry = retry;
  }
}

/** Returned by a tool with `callback: true` when the result will be posted later. */
export const PENDING: unique symbol = Symbol("pending");

export const jsonSchemaOf = (schema: z.ZodType): JsonObject => {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest as JsonObject;
};

/** A plugin's name, and the hosts that it declared. */
export interface Owner {
  name: string;
  hosts?: string[];
}

export const codeAction = (definition: CodeTool, owner?: Owner): Remote => ({
  hasVaryingDefaults: watchDefaults(definition.parameters),

  validate: (args) =>
    definition.parameters
      .safeParse(args)
      .error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}.`)
      .join(" "),

  async send(sending) {
    const { context, io, callId, callbackUrl, signal } = sending;
    const fetch = guardedFetch(sending, owner);
    const { user, taskId } = context;
    const given = { env: io.env as never, user, taskId, callId, signal, fetch, callbackUrl };
    try {
      const args = definition.parameters.parse(structuredClone(sending.args));
      return verdictOf(await definition.run(args, given), sending);
    } catch (thrown) {
      if (!(thrown instanceof ToolError)) throw thrown;
      return { verdict: thrown.retry ? "busy" : "refused", error: thrown.message };
    }
  },
});

/** Zod calls a default that is a function each time it writes the JSON Schema, which gives it away. */
function watchDefaults(schema: z.ZodType): () => boolean {
  const first = JSON.stringify(jsonSchemaOf(schema));
  return () => JSON.stringify(jsonSchemaOf(schema)) !== first;
}

function verdictOf(returned: unknown, { tool: settings }: Sending): Verdict {
  if (returned === PENDING) {
    if (settings.callback) return { verdict: "pending" };
    return { verdict: "unknown", error: "The tool returned PENDING, but has no callback." };
  }
  const text = catching(() => {
    const json = JSON.stringify(returned) ?? "null";
    if (Buffer.byteLength(json) > LIMITS.responseBytes) throw new TooLarge();
    return json;
  });
  const body = text.ok ? parseJson(text.value) : text;
  if (body.ok) return { verdict: "ok", body: body.value };
  if (settings.effect === "read") return { verdict: "refused", error: body.message };
  return { verdict: "ok", unreadable: body.message };
}

function guardedFetch({ context, io, signal }: Sending, owner: Owner | undefined): Fetch {
  let sent = false;
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    // After an earlier request has left, the call can no longer be said to have had no effect.
    const Refusal = sent ? Error : ToolError;
    if (owner && !isAllowedHost(url, owner.hosts ?? [])) {
      throw new Refusal(`The plugin "${owner.name}" did not declare the host ${url.host}.`);
    }
    if (!isAllowedHost(url, context.config.hosts)) {
      throw new Refusal(`The host ${url.host} is not among "hosts".`);
    }
    sent = true;
    return io.fetch(input, { signal, ...init });
  };
}
