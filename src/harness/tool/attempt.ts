import { extend } from "../../run/expression.ts";
import { type Json, messageOf, ok } from "../../run/json.ts";
import { LIMITS } from "../../run/limits.ts";
import { render } from "../../run/template.ts";
import { clip } from "../../run/text.ts";
import type { Ref } from "../../run/values.ts";
import { redact, redactText } from "../redact.ts";
import { watched } from "../transport.ts";
import type { Env, HarnessView } from "../view.ts";
import type { Returned } from "./state.ts";
import type { Remote, Sending, Tool, Verdict } from "./tool.ts";

/** Sends a call once. Nothing that comes back is kept before it has been redacted. */
export async function attemptTool(
  action: Remote,
  call: Omit<Sending, "signal" | "callbackUrl">,
): Promise<Returned> {
  const { tool, view, io } = call;
  const callbackUrl = tool.callback ? io.callbackUrl(call.callId) : undefined;
  const found = await watched(io, tool.timeoutSeconds, ({ signal }) =>
    action.send({ ...call, callbackUrl, signal }),
  ).catch((thrown): Verdict => ({ verdict: "unknown", error: messageOf(thrown) }));

  const source = { tool, args: call.args, view, env: io.env, callbackUrl };
  if (found.verdict === "pending") return found;
  if (found.verdict !== "ok") {
    return { ...found, error: cleanError(found.error, source), jitter: io.random() };
  }
  if ("unreadable" in found) {
    return { verdict: "ok", result: view.keep(succeeded(found.unreadable)) };
  }
  // A `result` template may be there to hide the rest, so the text goes with it.
  const text =
    found.text && tool.result === undefined ? cleanResult(found.text, source) : undefined;
  return { verdict: "ok", result: cleanResult(found.body, source), text };
}

/** Where a result or an error came from. */
export interface Source {
  tool: Tool;
  args: Json;
  view: Pick<HarnessView, "config" | "scope" | "keep">;
  env: Env;
  callbackUrl?: string;
}

export function cleanResult(body: Json, source: Source): Ref {
  const { tool, args, view } = source;
  const kept =
    tool.result === undefined ? ok(body) : render(tool.result, extend(view.scope, { body, args }));
  // The template may be there to hide the rest, so the whole body is no substitute.
  const result = kept.ok ? kept.value : succeeded(kept.message);
  return view.keep(redact(result, secretsOf(source), view.config.redact));
}

export const cleanError = (error: string, source: Source): string =>
  clip(
    redactText(error.slice(0, 20_000), secretsOf(source), source.view.config.redact),
    LIMITS.quoteBytes,
  );

const succeeded = (problem: string): Json => ({
  ok: true,
  note: `The call succeeded, but its result could not be read: ${problem}`,
});

const secretsOf = ({ tool: { action }, env, callbackUrl }: Source): string[] => [
  ...(("send" in action && action.secrets?.(env)) || []),
  ...(callbackUrl ? [callbackUrl] : []),
];
