// What the failure of a call to an MCP server means, in words that a model or an operator can act on.

import { messageOf } from "../../util/json.ts";
import { httpStatusOf, Unreachable, Unsendable } from "./mcp-session.ts";
import { isTurnedAway, type Verdict } from "./tool.ts";

export const METHOD_NOT_FOUND = -32601;

/** JSON-RPC's codes for a request that was turned away before anything ran. */
const NOT_RUN: unknown[] = [-32600, METHOD_NOT_FOUND, -32602];

/** The codes with which a server, or the MCP library, says that the client must supply something first. */
const NEEDS_INPUT: unknown[] = [-32021, -32042, "CAPABILITY_NOT_SUPPORTED"];

export const WANTS_ELICITATION =
  "It stopped to ask its user for input (MCP elicitation), which Troika does not support.";

/** Says that the server did not accept the credentials, if that is why it failed. */
export function lockOutIn(thrown: unknown): string | undefined {
  const cause = thrown instanceof Unreachable ? thrown.cause : thrown;
  const status = httpStatusOf(cause);
  if (status !== 401 && status !== 403) return undefined;
  const why =
    status === 401
      ? "did not accept the credentials (401 Unauthorized)"
      : "denied these credentials access (403 Forbidden)";
  return `Its server ${why}: ${messageOf(cause)}`;
}

/** Gives nothing if the call may have had its effect. `hasElicited` says that the server asked for input. */
export function verdictOfFailure(thrown: unknown, hasElicited: boolean): Verdict | undefined {
  const error = messageOf(thrown);
  const lockOut = lockOutIn(thrown);
  if (lockOut) return { verdict: "refused", error: lockOut };
  if (thrown instanceof Unreachable) {
    return thrown.cause instanceof Unsendable
      ? { verdict: "refused", error: `It was not sent: ${error}.` }
      : { verdict: "busy", error: `Its server cannot be reached: ${error}` };
  }

  const status = httpStatusOf(thrown) ?? 0;
  if (status === 429) return { verdict: "busy", error };
  const { code, data } = thrown as { code?: unknown; data?: unknown };
  const isElicitation = hasElicited || /elicit/i.test(error + JSON.stringify(data));
  // Only the server's own answer has a numeric code. After a timeout, it may yet do the work.
  if (isElicitation && (typeof code === "number" || NEEDS_INPUT.includes(code))) {
    return { verdict: "refused", error: WANTS_ELICITATION, detail: error };
  }
  if (NEEDS_INPUT.includes(code)) {
    const needs = "It needs an MCP feature that Troika does not support, such as sampling.";
    return { verdict: "refused", error: needs, detail: error };
  }
  return NOT_RUN.includes(code) || isTurnedAway(status) ? { verdict: "refused", error } : undefined;
}
