// The part of the launch list in docs/security.md that can be checked from a config.

import type { Feature } from "../run/feature.ts";
import type { Config } from "./schema.ts";

export interface Caution {
  setting: string;
  message: string;
}

const SHORTEST_ADMIN_KEY = 32;

declare module "../run/feature.ts" {
  interface Feature {
    cautions?(config: Config): Caution[];
  }
}

export function cautionsFor(
  config: Config,
  adminKey: string,
  features: readonly Feature[],
): Caution[] {
  const entrances = Object.values({ ...config.agents, ...config.graphs });
  const hasUsers = entrances.some((each) => each.public || each.visitors);
  const found: [applies: unknown, setting: string, message: string][] = [
    [
      adminKey.length < SHORTEST_ADMIN_KEY,
      "TROIKA_ADMIN_KEY",
      "It is short. Make one with openssl rand -hex 32.",
    ],
    [!config.daily, "daily", "Nothing bounds what the tenant spends in a day."],
    [hasUsers && !config.userDaily, "userDaily", "One user can spend everybody's budget."],
    [
      config.visitors && !config.visitors.turnstileSecret,
      "visitors.turnstileSecret",
      "A script can pose as visitors, and spend their budget.",
    ],
    [!config.hosts, "hosts", "Requests may go to any host."],
    [
      hasUsers && config.redactInput.length === 0,
      "redactInput",
      "A card number that a user types is stored, and sent to the model.",
    ],
    [!config.retentionDays, "retentionDays", "Conversations are kept for ever."],
  ];
  for (const [name, tool] of Object.entries(config.catalog)) {
    const isFreeWrite =
      tool.effect !== "read" &&
      "send" in tool.action &&
      tool.approval === "none" &&
      !tool.require &&
      !["grounded", "caps", "judge"].some((key) => key in tool);
    found.push(
      [tool.stub, `tools.${name}.stub`, "A stub answers in this tool's place."],
      [
        isFreeWrite && !tool.stub,
        `tools.${name}`,
        "This write has no approval, rule, cap or judge, so only its caller decides on it.",
      ],
    );
  }
  return [
    ...found.filter(([applies]) => applies).map(([, setting, message]) => ({ setting, message })),
    ...features.flatMap((feature) => feature.cautions?.(config) ?? []),
  ];
}
