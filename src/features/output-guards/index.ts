import { z } from "zod";
import type { Config } from "../../config/schema.ts";
import { checkModelName } from "../../harness/check.ts";
import { toolVariables } from "../../harness/definitions.ts";
import type { Feature } from "../../run/feature.ts";
import { speechCheck } from "./check.ts";
import { type OutputGuard, outputGuardSchema } from "./config.ts";
import { foldSources, sourcesRun } from "./run.ts";

const agentKeys = {
  outputGuards: z
    .array(outputGuardSchema)
    .default([])
    .describe(
      "All that its model writes for a user must pass these, in order, before it is shown.",
    ),
};
type Keys = typeof agentKeys;

declare module "../../loop/hooks.ts" {
  interface AgentKeys extends Keys {}
}

const allGuardsOf = ({ agents }: Config): OutputGuard[] =>
  Object.values(agents).flatMap((agent) => agent.outputGuards);

export const outputGuards: Feature = {
  name: "outputGuards",
  keys: { agent: agentKeys },
  kinds: { sources: sourcesRun },
  agent: { speechCheck, fold: foldSources },
  modelsOf: (config) => allGuardsOf(config).flatMap(({ model }) => model ?? []),
  needsGrounds: (config) => allGuardsOf(config).some(({ grounded }) => grounded),

  checkConfig(config, names, check) {
    for (const [name, agent] of Object.entries(config.agents)) {
      for (const [index, { rule, model }] of agent.outputGuards.entries()) {
        const here = check.at("agents", name, "outputGuards", index);
        here
          .at("rule")
          .expression(rule, { ...toolVariables(undefined, config, names), text: true });
        checkModelName(here.at("model"), model, names);
      }
    }
  },
};
