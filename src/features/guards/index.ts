import { z } from "zod";
import type { Message } from "../../conversation/message.ts";
import { partsFrom } from "../../conversation/message.ts";
import { checkModelName } from "../../harness/check.ts";
import type { Entrance } from "../../loop/config.ts";
import type { Feature } from "../../run/feature.ts";
import { guardSchema } from "./config.ts";
import { markHistory, markWords } from "./marks.ts";
import type { GuardSpec } from "./run.ts";
import { guardRun } from "./run.ts";
import { foldUnchecked, uncheckedIn } from "./unchecked.ts";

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
    unchecked: isGuarded ? uncheckedIn(conversation) : [],
  }),
  fold: foldUnchecked,

  screen({ unchecked }, agent) {
    const spec: GuardSpec = { kind: "guard", name: ":guards", agent };
    return unchecked.length > 0 ? spec : undefined;
  },

  react(event, journal) {
    if (event.type !== "guard.judged" || !event.reply || !event.refuses) return;
    const parts = partsFrom(journal.values.keep(event.reply), [], journal.state.speech.cards);
    const message: Message = {
      role: "assistant",
      author: "agent",
      parts,
      streamId: `${event.seq}`,
      isGuards: true,
    };
    journal.append({ type: "message.added", message }, { at: event.at });
  },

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
