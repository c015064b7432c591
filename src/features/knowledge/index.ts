import type { z } from "zod";
import { contentOf } from "../../conversation/message.ts";
import { named } from "../../expr/checker.ts";
import type { Feature } from "../../run/feature.ts";
import { mapValues } from "../../util/json.ts";
import { knowledgeSchema } from "./config.ts";
import type { FoundDocument } from "./events.ts";
import { KnowledgeBase } from "./knowledge-base.ts";
import { missSink } from "./miss-sink.ts";
import { Misses } from "./misses.ts";
import { knowledgeRoutes } from "./routes.ts";
import { knowledgeTool, sourcesCitedIn } from "./tool.ts";

const topKeys = { knowledge: named(knowledgeSchema).prefault({}) };
type Keys = typeof topKeys;

declare module "../../config/hooks.ts" {
  interface TopKeys extends Keys {}
}

declare module "../../config/define.ts" {
  interface WrittenSections<Model extends string> {
    knowledge?: Record<
      string,
      Naming<z.input<typeof knowledgeSchema>, "embedding", NoInfer<Model>>
    >;
  }
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    sources: FoundDocument[];
  }
  interface FeatureServices {
    knowledge: KnowledgeBase;
  }
}

export const knowledge: Feature = {
  name: "knowledge",
  keys: { top: topKeys },
  toolSection: "knowledge",
  tools: (settings) => mapValues(settings.knowledge, knowledgeTool),
  services: { knowledge: KnowledgeBase },
  storesInServices: {
    knowledge: {
      ids: ({ knowledge }) => Object.keys(knowledge),
      copied: ["meta", "documents", "synced", "passages", "vectors", "blocks"],
      // The index of words cannot be read back, so it is made again.
      left: ["words"],
      mustRest: true,
      afterRestore: ["DELETE FROM meta WHERE key IN ('terms', 'reindexed')"],
    },
  },
  routes: knowledgeRoutes,
  sinks: { misses: missSink },
  tenantPart: (storage) => new Misses(storage),
  embeddingModelsOf: (config) =>
    Object.values(config.knowledge).flatMap(({ embedding }) => embedding ?? []),

  checkConfig(config, names, check) {
    for (const [name, { embedding }] of Object.entries(config.knowledge)) {
      if (embedding)
        check.at("knowledge", name, "embedding").name("model", embedding, names.models);
    }
  },

  cautions: (config) =>
    Object.entries(config.knowledge)
      .filter(([, { embedding }]) => !embedding)
      .map(([name]) => ({
        setting: `knowledge.${name}.embedding`,
        message:
          "It is searched by words alone, which misses a question that is put in other words than the article's.",
      })),

  initial: () => ({ sources: [] }),

  fold(event, { state, values }) {
    if (event.type === "sources.found") state.shared.sources.push(...values.read(event.documents));
  },

  // Each message of an agent's gets the documents that it cites.
  amend(body, { state, values }) {
    const { sources } = state.shared;
    if (body.type !== "message.added" || body.message.author !== "agent" || sources.length === 0)
      return undefined;
    const { message } = body;
    const cited = sourcesCitedIn(contentOf(message, values), sources);
    const parts = [
      ...message.parts,
      ...cited.map((each) => ({ type: "source" as const, ...each })),
    ];
    return { ...body, message: { ...message, parts } };
  },
};
