import { z } from "zod";
import { checkModelName } from "../../harness/check.ts";
import type { Entrance } from "../../loop/config.ts";
import type { Feature } from "../../run/feature.ts";
import { guardSchema } from "./config.ts";
import { foldGuards } from "./fold.ts";
import { followThrough } from "./follow-through.ts";
import { markHistory, markWords } from "./marks.ts";
import { retestGuards } from "./retest.ts";
import type { GuardSpec } from "./run.ts";
import { guardRun } from "./run.ts";
import { uncheckedIn } from "./state.ts";

const entranceKeys = {
  guards: z
    .array(guardSchema)
    .default([])
    .describe("Each message of a user's must pass these, in order."),
};
type Keys = typeof entranceKeys;

declare module "../../loop/hooks.ts" {
  interface EntranceKeys extends Keys {}
}

export const guards: Feature = {
  name: "guards",
  keys: { entrance: entranceKeys },
  kinds: { guard: guardRun },
  amendCreation: markHistory,
  amend: markWords,
  initial: ({ isGuarded }, conversation) => ({
    guards: { unchecked: isGuarded ? uncheckedIn(conversation) : [], deferred: [], withheld: [] },
  }),
  fold: foldGuards,
  react: followThrough,
  retest: retestGuards,
  listed: ["answer.withheld", "guard.deferred"],

  screen({ guards: { unchecked } }, agent) {
    const spec: GuardSpec = { kind: "guard", name: ":guards", agent };
    return unchecked.length > 0 ? spec : undefined;
  },

  notice: ({ state, config }) =>
    state.shared.guards.isDown ? { code: "failed", text: config.notices.failed } : undefined,

  modelsOf: ({ agents, graphs }) =>
    Object.values({ ...agents, ...graphs }).flatMap((each) =>
      each.guards.flatMap(({ model }) => model ?? []),
    ),

  checkConfig(config, names, check) {
    for (const section of ["agents", "graphs"] as const) {
      for (const [name, entrance] of Object.entries<Entrance>(config[section])) {
        for (const [index, { rule, model }] of entrance.guards.entries()) {
          const here = check.at(section, name, "guards", index);
          here.at("rule").expression(rule, { text: true });
          checkModelName(here.at("model"), model, names);
        }
      }
    }
  },
};
