import { convertIPv6ToBinary } from "hono/utils/ipaddr";
import { z } from "zod";
import { gateOf, retrying } from "../../durable/stubs.ts";
import { renderText } from "../../expr/template.ts";
import { gateForAddress } from "../../gate/user-rates.ts";
import { withEnv } from "../../harness/boundary.ts";
import type { Env } from "../../harness/run-context.ts";
import { refuse, VISITOR } from "../../task/access.ts";
import { HOUR_MS } from "../../util/time.ts";
import { type ApiRequest, type App, route } from "../api.ts";
import { mintToken } from "../auth.ts";
import { reject, unlessRefused } from "../errors.ts";
import { randomId } from "../tasks.ts";
import { verifyTurnstile } from "../turnstile.ts";

const visitorSchema = z.object({
  token: z.string(),
  user: z.string(),
  expiresAt: z.iso.datetime(),
});

export function visitorRoutes(app: App): void {
  route(app, {
    on: "POST /v1/visitors",
    summary: "Makes a token for somebody who has no account",
    isOpen: true,
    body: z
      .strictObject({ turnstile: z.string().max(2048).optional().describe("Turnstile's token.") })
      .prefault({}),
    status: 201,
    answer: visitorSchema,
    async handle(request) {
      const { c, env, deployment, body } = request;
      unlessRefused(await deployment.refuseWhileLoading(env));
      const { visitors, cors } = (await deployment.current(env)).config;
      if (!visitors) reject("not_found", "This deployment takes no visitors.");
      const origin = c.req.header("origin");
      if (origin !== undefined && ![new URL(c.req.url).origin, ...cors].includes(origin)) {
        reject("forbidden", "This origin is not among the config's cors.");
      }

      const network = networkOf(c.req.header("cf-connecting-ip") ?? "");
      const { perHour, ttlSeconds, turnstileSecret } = visitors;
      const refusal = await retrying(() =>
        gateOf(env, gateForAddress(network)).admit(network, perHour, HOUR_MS),
      );
      if (refusal) {
        return {
          ...refusal,
          ...refuse("rate_limited", "Too many visitors came from this address."),
        };
      }
      if (turnstileSecret) await requireHuman(request, turnstileSecret, body.turnstile);

      return tokenFor(VISITOR + randomId(), ttlSeconds, env);
    },
  });
}

export function renewalRoutes(app: App): void {
  route(app, {
    on: "POST /v1/visitors/renew",
    summary: "Gives a visitor a token that lasts longer, so that they keep their chats",
    status: 201,
    answer: visitorSchema,
    async handle({ env, deployment, caller }) {
      const { visitors } = (await deployment.current(env)).config;
      if (!visitors) reject("not_found", "This deployment takes no visitors.");
      if (!caller.id.startsWith(VISITOR)) reject("forbidden", "Only a visitor's token is renewed.");
      // It keeps the first token's time of issue, so a revoke that this Worker has yet to hear of ends it too.
      return tokenFor(caller.id, visitors.ttlSeconds, env, caller.token?.issuedAt);
    },
  });
}

async function tokenFor(
  user: string,
  ttlSeconds: number,
  env: Env,
  issuedAt?: number,
): Promise<z.infer<typeof visitorSchema>> {
  const grant = { user, ttlSeconds, permissions: [], claims: {} };
  return { ...(await mintToken(env, { ...grant, role: "user" }, issuedAt)), user };
}

/** Whoever has one IPv6 address has its whole /64. */
function networkOf(address: string): string {
  const isV6 = z.ipv6().safeParse(address).success && !address.includes(".");
  return isV6 ? (convertIPv6ToBinary(address) >> 64n).toString(16) : address;
}

async function requireHuman(
  { c, env, deployment }: ApiRequest,
  written: string,
  response: string | undefined,
): Promise<void> {
  if (!response) reject("forbidden", "Send the token of a Turnstile challenge as turnstile.");
  const secret = renderText(written, withEnv({}, env));
  if (!secret.ok) reject("unavailable", "The variable in visitors.turnstileSecret is not set.");
  const remoteip = c.req.header("cf-connecting-ip");
  await verifyTurnstile({ secret: secret.value, response, remoteip }, deployment.fetchWith(env));
}
