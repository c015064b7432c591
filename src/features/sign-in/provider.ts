import type { AuthorizationServer } from "oauth4webapi";
import { renderText } from "../../expr/template.ts";
import { withEnv } from "../../harness/boundary.ts";
import type { Env, Fetch } from "../../harness/run-context.ts";
import type { JsonObject } from "../../util/json.ts";
import { messageOf } from "../../util/json.ts";
import { lazy } from "../../util/lazy.ts";
import { isSafeIssuer, type SignIn, UNSAFE_ISSUER } from "./config.ts";
import type { Pending } from "./pending.ts";

export const loadOpenId = lazy(() => import("oauth4webapi"));

const TIMEOUT_MS = 10_000;

export interface Provider {
  begin(redirectUri: string): Promise<{ url: string; pending: Pending }>;
  /** Gives the claims of the person's ID token, once all of it has been checked. */
  finish(callback: URL, redirectUri: string, pending: Pending): Promise<JsonObject>;
}

/** Reads the provider's configuration. It throws if that cannot be done, as the provider's methods do. */
export async function providerOf(settings: SignIn, env: Env, fetch: Fetch): Promise<Provider> {
  const oauth = await loadOpenId();
  const [issuer = "", id = "", secret = ""] = [
    settings.issuer,
    settings.clientId,
    settings.clientSecret,
  ].map((template) => {
    const filled = renderText(template, withEnv({}, env));
    if (!filled.ok) throw new Error(filled.message);
    return filled.value.trim();
  });
  if (!isSafeIssuer(issuer)) throw new Error(`Its issuer ${UNSAFE_ISSUER}`);
  const options = {
    signal: () => AbortSignal.timeout(TIMEOUT_MS),
    [oauth.allowInsecureRequests]: issuer.startsWith("http:"),
    [oauth.customFetch]: (url: string, init: RequestInit) => fetch(url, init),
  };
  const server = await oauth.processDiscoveryResponse(
    new URL(issuer),
    await oauth.discoveryRequest(new URL(issuer), options),
  );
  const client = { client_id: id };

  return {
    async begin(redirectUri) {
      const pending = {
        state: oauth.generateRandomState(),
        nonce: oauth.generateRandomNonce(),
        verifier: oauth.generateRandomCodeVerifier(),
      };
      const url = new URL(server.authorization_endpoint ?? "");
      const parameters = {
        client_id: id,
        redirect_uri: redirectUri,
        response_type: "code",
        scope: scopeOf(server),
        state: pending.state,
        nonce: pending.nonce,
        code_challenge: await oauth.calculatePKCECodeChallenge(pending.verifier),
        code_challenge_method: "S256",
      };
      for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
      return { url: url.href, pending };
    },

    async finish(callback, redirectUri, { state, nonce, verifier }) {
      const answer = oauth.validateAuthResponse(server, client, callback, state);
      // Basic is the standard's default, and so the form is used only where the provider takes nothing else.
      const takesBasic =
        server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
      const authentication = (takesBasic ? oauth.ClientSecretBasic : oauth.ClientSecretPost)(
        secret,
      );
      const response = await oauth.authorizationCodeGrantRequest(
        server,
        client,
        authentication,
        answer,
        redirectUri,
        verifier,
        options,
      );
      const tokens = await oauth.processAuthorizationCodeResponse(server, client, response, {
        expectedNonce: nonce,
        requireIdToken: true,
      });
      await oauth.validateApplicationLevelSignature(server, response, options);
      return oauth.getValidatedIdTokenClaims(tokens) as JsonObject;
    },
  };
}

/** Some providers give `groups` only if asked, and others refuse a scope that they do not know. */
const scopeOf = ({ scopes_supported: known = ["profile", "email"] }: AuthorizationServer): string =>
  ["openid", ...["profile", "email", "groups"].filter((scope) => known.includes(scope))].join(" ");

/** Says what went wrong. The provider's own words may quote a secret, so only OAuth's code for an error is passed on. */
export function causeOf(thrown: unknown): string {
  const { error: code } = thrown as { error?: unknown };
  return typeof code === "string" && /^[a-z_]{1,40}$/.test(code)
    ? `the provider answered ${code}`
    : messageOf(thrown);
}
