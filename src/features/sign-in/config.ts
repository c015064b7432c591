import { z } from "zod";
import { ONLY_ENV } from "../../config/check.ts";
import type { Config } from "../../config/schema.ts";
import type { Checker } from "../../expr/checker.ts";
import { expressionsIn } from "../../expr/template.ts";
import type { Names } from "../../harness/check.ts";
import { warnOfTypedKey } from "../../harness/warnings.ts";

const namesSchema = z.union([z.string(), z.array(z.string())]).default([]);

export const topKeys = {
  staffSignIn: z
    .strictObject({
      issuer: z
        .string()
        .describe("The provider's address, under which it has its OpenID configuration."),
      clientId: z.string(),
      clientSecret: z.string(),
      when: z
        .string()
        .describe(
          "A condition on the ID token's claims. Only those for whom it holds may sign in.",
        ),
      admin: z
        .string()
        .optional()
        .describe("A condition on claims. Those for whom it also holds are admins."),
      teams: namesSchema.describe("A list of names, or a template over claims that gives one."),
      permissions: namesSchema.describe(
        "A list of names, or a template over claims that gives one.",
      ),
    })
    .optional()
    .describe("Lets staff sign in to the console through an OpenID provider."),
};
type Keys = typeof topKeys;

export type SignIn = NonNullable<z.infer<Keys["staffSignIn"]>>;

declare module "../../config/hooks.ts" {
  interface TopKeys extends Keys {}
}

declare module "../../config/define.ts" {
  interface WrittenSections<Model extends string> {
    staffSignIn?: z.input<Keys["staffSignIn"]>;
  }
}

/** The client's secret and the ID token travel to and from this address, so it needs TLS unless it is this machine. */
export function isSafeIssuer(issuer: string): boolean {
  const url = URL.parse(issuer);
  return (
    url?.protocol === "https:" ||
    (url?.protocol === "http:" && ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname))
  );
}

export const UNSAFE_ISSUER = "must be an https address, or an http one on loopback";

export function checkSignIn({ staffSignIn }: Config, _names: Names, top: Checker): void {
  if (!staffSignIn) return;
  const check = top.at("staffSignIn");
  const { issuer, clientId, clientSecret, when, admin, teams, permissions } = staffSignIn;
  check.template({ issuer, clientId, clientSecret }, ONLY_ENV);
  if (expressionsIn(issuer).length === 0 && !isSafeIssuer(issuer))
    check.at("issuer").report(UNSAFE_ISSUER);
  warnOfTypedKey(clientSecret, check.at("clientSecret"));
  const { env, ...nothingElse } = ONLY_ENV;
  const variables = { ...nothingElse, claims: true as const };
  check.at("when").expression(when, variables);
  check.at("admin").expression(admin, variables);
  check.template({ teams, permissions }, variables);
}
