import { convertIPv6ToBinary } from "hono/utils/ipaddr";
import { z } from "zod";
import { gateOf, retrying } from "../../durable/stubs.ts";
import { renderText } from "../../expr/template.ts";
import { gateForAddress } from "../../gate/user-rates.ts";
import { withEnv } from "../../harness/boundary.ts";
import { refuse, VISITOR } from "../../task/access.ts";
import { HOUR_MS } from "../../util/time.ts";
import { type ApiRequest, type App, route } from "../api.ts";
import { mintToken } from "../auth.ts";
import { reject } from "../errors.ts";
import { randomId } from "../tasks.ts";
import { verifyTurnstile } from "../turnstile.ts";

export function visitorRoutes(app: App): void {
  route(app, {
    on: "POST /v1/visitors",
    summary: "Makes a token for somebody who has no account",
    isOpen: true,
    body: z
      .strictObject({ turnstile: z.string().max(2048).optional().describe("Turnstile's token.") })
      .prefault({}),
    status: 201,
    answer: z.object({ token: z.string(), user: z.string(), expiresAt: z.iso.datetime() }),
    async handle(request) {
      const { c, env, deployment, body } = request;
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

      const user = VISITOR + randomId();
      const grant = { user, ttlSeconds, permissions: [], claims: {} };
      return { ...(await mintToken(env, { ...grant, role: "user" })), user };
    },
  });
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
