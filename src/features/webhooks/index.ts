import { z } from "zod";
import { retrying, serviceOf } from "../../durable/stubs.ts";
import type { Feature } from "../../run/feature.ts";
import { checkWebhook } from "./check.ts";
import { webhookSchema } from "./config.ts";
import { webhook } from "./sink.ts";
import { UnsentWebhooks } from "./unsent.ts";

const topKeys = { webhooks: z.array(webhookSchema).default([]) };
type Keys = typeof topKeys;

declare module "../../config/hooks.ts" {
  interface TopKeys extends Keys {}
}

declare module "../../config/define.ts" {
  interface WrittenSections<Model extends string> {
    webhooks?: z.input<Keys["webhooks"]>;
  }
}

declare module "../../harness/run-context.ts" {
  interface FeatureServices {
    webhooks: UnsentWebhooks;
  }
}

export const webhooks: Feature = {
  name: "webhooks",
  keys: { top: topKeys },
  sinks: { webhook },
  services: { webhooks: UnsentWebhooks },
  storesInServices: { webhooks: { left: ["unsent", "texts"] } },
  dropUnsentOf: (env, user) => retrying(() => serviceOf(env, "webhooks").dropAllOf(user)),

  checkConfig(config, names, check) {
    for (const [index, each] of config.webhooks.entries())
      checkWebhook(each, config, names, check.at("webhooks", index));
  },

  upgradeSteps: [
    {
      release: 3,
      heading: "Notes and webhooks",
      find: ({ config }) =>
        config.webhooks.flatMap(({ events }: { events: string[] }, index) =>
          events.includes("message.added") && !events.includes("note.added")
            ? `webhooks.${index}.events`
            : [],
        ),
      advice:
        "message.added no longer gives staff's notes, so add note.added if the receiver needs them",
    },
  ],
};
