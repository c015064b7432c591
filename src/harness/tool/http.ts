import { extend } from "../../expr/expression.ts";
import { retryAfterMs } from "../../util/backoff.ts";
import { messageOf, ok, type Result } from "../../util/json.ts";
import { memoByObject } from "../../util/memo.ts";
import { renderToolTarget, withEnv } from "../boundary.ts";
import type { Http } from "../config.ts";
import type { Env } from "../run-context.ts";
import { secretsOf } from "../secrets.ts";
import { TooLarge } from "../transport.ts";
import { isNoBody, renderBody } from "./request-body.ts";
import { readBody } from "./response-body.ts";
import { toolScope } from "./scope.ts";
import type { Remote, Sending, Verdict } from "./tool.ts";
import { isTurnedAway } from "./tool.ts";

export const httpAction = (http: Http): Remote => ({
  secrets: memoByObject((env: Env) => secretsOf(env, http)),
  headers: http.headers,
  definition: http,

  async send(sending) {
    const request = requestOf(http, sending);
    if (!request.ok) return { verdict: "refused", error: `It was not sent: ${request.message}.` };
    const { url, ...init } = request.value;
    const response = await sending.signing.wrap(sending.io.fetch)(url, {
      ...init,
      signal: sending.signal,
    });
    return response.ok ? success(response, sending) : failure(response, sending);
  },
});

function requestOf(http: Http, sending: Sending): Result<RequestInit & { url: URL }> {
  const { args, context, io } = sending;
  const scope = withEnv(toolScope({ args }, context, { before: sending.sentSeq }), io.env);
  const target = renderToolTarget(http, extend(scope, sending.signing.scope), context, io.env);
  if (!target.ok) return target;
  const { url, headers } = target.value;
  headers.set("idempotency-key", sending.callId);
  if (sending.callbackUrl) headers.set("troika-callback", sending.callbackUrl);

  const { method } = http;
  if (method === "GET" || method === "HEAD") return ok({ url, method, headers });
  const { body: template = "${args}", nested, styles } = http;
  if (isNoBody(template, scope)) {
    // Some services refuse a request that says it is JSON and is empty.
    headers.delete("content-type");
    return ok({ url, method, headers });
  }
  const type = headers.get("content-type") ?? "application/json";
  headers.set("content-type", type);
  const body = renderBody(template, type, { scope, nested, styles, isForm: true });
  return body.ok ? ok({ url, method, headers, body: body.value }) : body;
}

async function success(response: Response, { tool }: Sending): Promise<Verdict> {
  if (response.status === 202 && tool.callback) {
    await response.body?.cancel();
    return { verdict: "pending" };
  }
  try {
    return { verdict: "ok", body: await readBody(response) };
  } catch (thrown) {
    // The status has said that a write happened, whatever becomes of the body.
    if (tool.effect !== "read") return { verdict: "ok", unreadable: messageOf(thrown) };
    return {
      verdict: thrown instanceof TooLarge ? "refused" : "unknown",
      error: messageOf(thrown),
    };
  }
}

async function failure(response: Response, { tool, io }: Sending): Promise<Verdict> {
  const { status, headers } = response;
  const isRedirect = status < 400;
  const said = isRedirect
    ? "Redirects are not followed."
    : await readBody(response).catch(messageOf);
  const found = {
    error: `The service answered ${status}.`,
    detail: said,
    retryAfterMs: retryAfterMs(headers, io.clock.now()),
  };
  if (status === 429) return { verdict: "busy", ...found };
  const isCertain = isRedirect ? tool.effect === "read" : isTurnedAway(status);
  return { verdict: isCertain ? "refused" : "unknown", ...found };
}
