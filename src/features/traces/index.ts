import { z } from "zod";
import { ONLY_ENV } from "../../config/check.ts";
import { checkTarget } from "../../harness/check.ts";
import { headersSchema } from "../../harness/config.ts";
import type { Feature } from "../../run/feature.ts";
import { otlp } from "./sink.ts";

const topKeys = {
  traces: z
    .strictObject({
      url: z.string().describe("An OTLP/HTTP endpoint, with its /v1/traces."),
      headers: headersSchema.default({}),
      service: z.string().default("troika"),
      content: z
        .boolean()
        .default(false)
        .describe("Sends inputs, answers, arguments and results too."),
    })
    .optional(),
};
type Keys = typeof topKeys;

declare module "../../config/hooks.ts" {
  interface TopKeys extends Keys {}
}

declare module "../../config/define.ts" {
  interface WrittenSections<Model extends string> {
    traces?: z.input<Keys["traces"]>;
  }
}

export const traces: Feature = {
  name: "traces",
  keys: { top: topKeys },
  sinks: { otlp },

  checkConfig(config, _names, check) {
    if (config.traces) checkTarget(config.traces, config, check.at("traces"), ONLY_ENV);
  },
};
