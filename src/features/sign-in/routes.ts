import { z } from "zod";
import { restrictionNow } from "../../durable/restriction-cache.ts";
import { retrying, tenantOf } from "../../durable/stubs.ts";
import { holds } from "../../expr/expression.ts";
import { render } from "../../expr/template.ts";
import type { ApiRequest, App } from "../../http/api.ts";
import { route } from "../../http/api.ts";
import { mintToken, userIdSchema } from "../../http/auth.ts";
import { Refused, reject } from "../../http/errors.ts";
import { baseUrlOf } from "../../http/mount.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import type { SignIn } from "./config.ts";
import { remember, takePending } from "./pending.ts";
import { causeOf, providerOf } from "./provider.ts";

const TOKEN_SECONDS = 12 * 3600;

export function signInRoutes(app: App): void {
  route(app, {
    on: "GET /v1/sign-in",
    summary: "Sends a browser to the identity provider of staff",
    isOpen: true,
    query: z.object({
      probe: z.stringbool().optional().describe("Only says, with 204, that a sign-in is set up."),
    }),
    handle: (request) =>
      inBrowser(request, async (settings) => {
        const { c, env, deployment, query } = request;
        if (query.probe) return c.body(null, 204);
        const { url, pending } = await providerOf(settings, env, deployment.fetchWith(env))
          .then((provider) => provider.begin(callbackOf(request)))
          .catch((thrown: unknown) =>
            reject("unavailable", `The identity provider cannot be used: ${causeOf(thrown)}.`),
          );
        await remember(c, pending);
        return c.redirect(url);
      }),
  });

  route(app, {
    on: "GET /v1/sign-in/callback",
    summary: "Ends a sign-in, and sends the browser to the console with a token",
    isOpen: true,
    handle: (request) =>
      inBrowser(request, async (settings) => {
        const { c, env, deployment } = request;
        const pending = await takePending(c, c.req.query("state") ?? "");
        if (!pending)
          reject(
            "invalid",
            "This sign-in was not begun in this browser, has been used, or is over ten minutes old.",
          );
        const claims = await providerOf(settings, env, deployment.fetchWith(env))
          .then((provider) => provider.finish(new URL(c.req.url), callbackOf(request), pending))
          .catch((thrown: unknown) =>
            reject("unauthorized", `The sign-in could not be verified: ${causeOf(thrown)}.`),
          );
        return c.redirect(
          `${baseUrlOf(c)}/console#key=${await tokenFor(claims, settings, request)}`,
        );
      }),
  });
}

const callbackOf = ({ c }: ApiRequest): string => `${baseUrlOf(c)}/v1/sign-in/callback`;

/** A person reads these answers, so a refusal is plain text, and says what to do next. */
async function inBrowser(
  { c, env, deployment }: ApiRequest,
  act: (settings: SignIn) => Promise<Response>,
): Promise<Response> {
  const { staffSignIn } = (await deployment.current(env)).config;
  if (!staffSignIn) reject("not_found", "No sign-in is set up.");
  c.header("cache-control", "no-store");
  c.header("x-content-type-options", "nosniff");
  return act(staffSignIn).catch((thrown: unknown) => {
    if (!(thrown instanceof Refused)) throw thrown;
    return c.text(
      `${thrown.message}\n\nTo try again, open ${baseUrlOf(c)}/console\n`,
      thrown.refusal.status,
    );
  });
}

async function tokenFor(
  claims: JsonObject,
  settings: SignIn,
  { env, deployment }: ApiRequest,
): Promise<string> {
  const scope = { claims, now: new Date() };
  const isTrue = (condition = "false"): boolean => {
    const result = holds(condition, scope);
    return result.ok && result.value;
  };
  const namesIn = (template: Json): string[] => {
    const result = render(template, scope);
    return result.ok ? [result.value].flat().filter((name) => typeof name === "string") : [];
  };

  const user = userIdSchema.safeParse(claims.sub).data;
  if (!user || !isTrue(settings.when))
    reject("forbidden", "Your account is not allowed to use this console. Ask whoever runs it.");
  if ((await restrictionNow(env, user)).isBlocked) reject("forbidden", "Your account is blocked.");

  const role = isTrue(settings.admin) ? "admin" : "staff";
  // A person may be in hundreds of groups, which would not fit in a token.
  const { desk } = (await deployment.current(env)).config;
  const teams = namesIn(settings.teams).filter((name) => Object.hasOwn(desk.teams, name));
  const issuedAt = await retrying(() =>
    tenantOf(env).auditNow({ action: "staff.signedIn", by: user, role, teams }),
  );
  const grant = {
    user,
    role,
    teams,
    permissions: role === "admin" ? "all" : namesIn(settings.permissions),
    claims: typeof claims.name === "string" ? { name: claims.name } : ({} as JsonObject),
    ttlSeconds: TOKEN_SECONDS,
  } as const;
  return (await mintToken(env, grant, issuedAt)).token;
}
