// Asks a token server for a token, by OAuth's client credentials grant.

import { renderText } from "../../expr/template.ts";
import { renderTarget, withEnv } from "../../harness/boundary.ts";
import type { Env, Fetch } from "../../harness/run-context.ts";
import type { Unsigned } from "../../harness/signing.ts";
import { bounded } from "../../harness/transport.ts";
import { allOk, ok, type Result } from "../../util/json.ts";
import { lazy } from "../../util/lazy.ts";
import type { Credential } from "./config.ts";

export const loadOauth = lazy(() => import("oauth4webapi"));

/** A credential with its templates filled in. */
export interface Client {
  url: string;
  id: string;
  secret: string;
  fields: [string, string][];
}

export type Grant = { token: string; seconds?: number };

export function clientOf(
  { tokenUrl, clientId, clientSecret, scope, params }: Credential,
  hosts: string[] | undefined,
  env: Env,
): Result<Client> {
  const variables = withEnv({}, env);
  const target = renderTarget({ url: tokenUrl, headers: {} }, variables, hosts);
  if (!target.ok) return target;
  const templates = Object.entries({
    client_id: clientId,
    client_secret: clientSecret,
    ...params,
    ...(scope && { scope }),
  });
  const filled = allOk(
    templates.map(([name, template]): Result<[string, string]> => {
      const value = renderText(template, variables);
      return value.ok ? ok([name, value.value.trim()]) : value;
    }),
  );
  if (!filled.ok) return filled;
  const {
    client_id: id = "",
    client_secret: secret = "",
    ...fields
  } = Object.fromEntries(filled.value);
  return ok({ url: target.value.url.href, id, secret, fields: Object.entries(fields) });
}

/** Some servers take the client's secret only in the form, and others only as a Basic header, so a refusal of one leads to the other. */
export async function grantFor(
  client: Client,
  fetch: Fetch,
  signal: AbortSignal,
): Promise<Grant | Unsigned> {
  const oauth = await loadOauth();
  const server = { issuer: client.url, token_endpoint: client.url };
  const own = { client_id: client.id };
  const options = {
    signal,
    [oauth.allowInsecureRequests]: true,
    [oauth.customFetch]: async (url: string, init: RequestInit) => bounded(await fetch(url, init)),
  };
  const ask = (method: typeof oauth.ClientSecretPost): Promise<Response> =>
    oauth.clientCredentialsGrantRequest(server, own, method(client.secret), client.fields, options);

  let response = await ask(oauth.ClientSecretPost);
  if (response.status === 400 || response.status === 401) {
    await response.body?.cancel();
    response = await ask(oauth.ClientSecretBasic);
  }
  try {
    const granted = await oauth.processClientCredentialsResponse(server, own, response);
    return { token: granted.access_token, seconds: granted.expires_in };
  } catch (thrown) {
    // The server's own words may quote the secret, so only OAuth's code for the error is passed on.
    const code =
      thrown instanceof oauth.ResponseBodyError && /^[a-z_]{1,40}$/.test(thrown.error)
        ? ` (${thrown.error})`
        : "";
    const { status } = response;
    const problem = `${new URL(client.url).host} answered ${status}${code}, and gave no token.`;
    return { problem, isFinal: status < 500 && status !== 408 && status !== 429 };
  }
}
