import type { z } from "zod";
import { ONLY_ENV } from "../../config/check.ts";
import { named, onlyFields } from "../../expr/checker.ts";
import { checkUrl } from "../../harness/check.ts";
import { warnOfTypedKey } from "../../harness/warnings.ts";
import type { Feature } from "../../run/feature.ts";
import { credentialSchema } from "./config.ts";
import { TokenKeeper } from "./keeper.ts";
import { namesIn, signWith, type WithCredentials } from "./sign.ts";

const topKeys = {
  credentials: named(credentialSchema)
    .prefault({})
    .describe("OAuth clients, whose tokens go into the headers of tools and webhooks."),
};
type Keys = typeof topKeys;

declare module "../../config/hooks.ts" {
  interface TopKeys extends Keys {}
}

declare module "../../config/define.ts" {
  interface WrittenSections<Model extends string> {
    credentials?: Record<string, z.input<typeof credentialSchema>>;
  }
}

declare module "../../harness/run-context.ts" {
  interface FeatureServices {
    token: TokenKeeper;
  }
}

export const credentials: Feature = {
  name: "credentials",
  keys: { top: topKeys },
  services: { token: TokenKeeper },
  storesInServices: { token: { left: ["meta"] } },

  headerVariables: (config: WithCredentials) => ({
    credentials: (fields) =>
      fields.length === 0
        ? "name one, as in credentials.crm"
        : onlyFields("credentials", Object.keys(config.credentials ?? {}))(fields),
  }),

  sign: (headers, config, service) =>
    namesIn(headers).length > 0 ? signWith(namesIn(headers), config, service) : undefined,

  checkConfig(config, _names, check) {
    for (const [name, { tokenUrl, ...rest }] of Object.entries(config.credentials)) {
      const here = check.at("credentials", name);
      checkUrl(tokenUrl, config, here.at("tokenUrl"), ONLY_ENV);
      here.template({ ...rest, scope: rest.scope ?? null }, ONLY_ENV);
      warnOfTypedKey(rest.clientSecret, here.at("clientSecret"));
    }
  },
};
