import { render } from "../../expr/template.ts";
import type { Ref } from "../../run/values.ts";
import { type Json, messageOf, ok } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, textOf } from "../../util/text.ts";
import { redact } from "../redact.ts";
import type { Env, HarnessContext } from "../run-context.ts";
import { secretsOfUser } from "../secrets.ts";
import { signingFor } from "../signing.ts";
import { watched } from "../transport.ts";
import type { ScopeContext } from "./scope.ts";
import { toolScope } from "./scope.ts";
import type { Returned } from "./state.ts";
import type { Failure, Remote, Sending, Tool, Verdict } from "./tool.ts";

/** Sends a call once. Nothing that comes back is kept before it has been redacted. */
export async function attemptTool(
  action: Remote,
  call: Omit<Sending, "signal" | "callbackUrl" | "signing">,
): Promise<Returned> {
  const { tool, context, io } = call;
  const callbackUrl = tool.callback ? io.callbackUrl(call.callId) : undefined;
  const { callId: verifiedId } = call.args;
  const verifiedUrl = typeof verifiedId === "string" ? io.callbackUrl(verifiedId) : undefined;
  // This comes before the call's own time, so that a slow sign-in never puts a write in doubt.
  const signing = await signingFor(action.headers, context, io);
  if ("problem" in signing) {
    return {
      verdict: signing.isFinal ? "refused" : "busy",
      error: `It was not sent. ${signing.problem}`,
      jitter: io.random(),
    };
  }
  const found = await watched(io, tool.timeoutSeconds, ({ signal }) =>
    action.send({ ...call, callbackUrl, signal, signing }),
  ).catch((thrown): Verdict => ({ verdict: "unknown", error: messageOf(thrown) }));

  const source = {
    tool,
    args: call.args,
    context,
    env: io.env,
    secrets: signing.secrets.concat(secretsOfCallback(callbackUrl ?? verifiedUrl)),
  };
  if (found.verdict === "pending") return found;
  if (found.verdict !== "ok") {
    const { verdict, retryAfterMs } = found;
    return { verdict, retryAfterMs, error: cleanError(found, source), jitter: io.random() };
  }
  if ("unreadable" in found) {
    return { verdict: "ok", result: context.keep(masked(succeeded(found.unreadable), source)) };
  }
  // A `result` template may be meant to hide part of the response, so the text is dropped too.
  const text =
    found.text && tool.result === undefined ? cleanResult(found.text, source) : undefined;
  return { verdict: "ok", result: cleanResult(found.body, source), text };
}

/** The signature at its end is enough to settle the call, and a service may quote only the path, or escape it. */
const secretsOfCallback = (url: string | undefined): string[] =>
  url ? [url, url.slice(url.lastIndexOf("/") + 1)] : [];

/** Where a result or an error came from. */
export interface ResultOrigin {
  tool: Tool;
  args: Json;
  context: ScopeContext & Pick<HarnessContext, "keep" | "sealedSecrets">;
  /** Absent where its secrets have been masked already. */
  env?: Env;
  /** What this attempt has sent that is secret, beside what its templates show. */
  secrets?: string[];
}

export function cleanResult(body: Json, source: ResultOrigin): Ref {
  const { tool, args, context } = source;
  const kept =
    tool.result === undefined ? ok(body) : render(tool.result, toolScope({ body, args }, context));
  // If the template fails, the whole body is not given instead, since the template may be meant to
  // hide part of it.
  const result = kept.ok ? kept.value : succeeded(kept.message);
  return context.keep(masked(result, source));
}

export function cleanError({ error, detail }: Failure, source: ResultOrigin): string {
  const parts = [error, detail ?? ""].map((part) => textOf(masked(part, source)));
  return clip(parts.join(" ").trim(), LIMITS.quoteBytes);
}

const masked = (value: Json, source: ResultOrigin): Json =>
  redact(value, secretsOf(source), source.context.config.redact);

const succeeded = (problem: string): Json => ({
  ok: true,
  note: `The call succeeded, but its result could not be read: ${problem}`,
});

/** A `verify` tool may echo the request of the write that it looks into, so those secrets count too. */
function secretsOf({ tool, env, context, secrets = [] }: ResultOrigin): string[] {
  const { catalog } = context.config;
  const verified = Object.values(catalog).filter(
    ({ verify }) => verify && catalog[verify] === tool,
  );
  return [tool, ...verified]
    .flatMap(({ action }) => (env && "send" in action && action.secrets?.(env)) || [])
    .concat(secrets, env ? secretsOfUser(env, context.sealedSecrets) : []);
}
