// These types let an editor and `tsc` check a config that is written in TypeScript.

import type { z } from "zod";
import type { commonSchema } from "../graph/config.ts";
import type { Json } from "../util/json.ts";
import type { TopKeys } from "./hooks.ts";
import type { documentSchema } from "./schema.ts";

/** A plugin declares the keys of its node types here, by augmenting `troika-agents`. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented
export interface PluginNodeKeys {}

/** A schema that holds itself has no inferred type, so the keys of the built-in nodes are listed. */
export interface WrittenNode extends z.input<typeof commonSchema>, PluginNodeKeys {
  agent?: string;
  history?: boolean;
  stream?: boolean;
  tool?: string;
  graph?: string;
  switch?: { when?: string; next: string }[];
  parallel?: Record<string, WrittenNode>;
  map?: Json;
  do?: WrittenNode;
  concurrency?: number;
  human?: string;
  team?: string;
  for?: "staff" | "user";
  value?: Json;
  sleep?: number;
  fail?: string;
}

type Document = z.input<ReturnType<typeof documentSchema>>;
type Entry<Section extends keyof Document> =
  NonNullable<Document[Section]> extends Record<string, infer Each> ? Each : never;

/** Narrows the keys that name a model, at any depth, from any string to the given names. */
export type Naming<Settings, Key, Name> = Settings extends object
  ? {
      [Each in keyof Settings]: Each extends Key
        ? Name
        : string extends Each
          ? Settings[Each]
          : Naming<Settings[Each], Key, Name>;
    }
  : Settings;

/** The sections that features add, with the models that their entries name. */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it in
// biome-ignore lint/correctness/noUnusedVariables: the features' own declarations use it
export interface WrittenSections<Model extends string> {}

/** A config as it is written. `Model` and `Route` are the names under `models` and `routes`. */
export interface WrittenConfig<Model extends string = string, Route extends string = string>
  extends Omit<Document, "models" | "routes" | "agents" | "graphs" | keyof TopKeys>,
    WrittenSections<Model> {
  models?: Record<Model, Naming<Entry<"models">, "fallback", NoInfer<Model | Route>>>;
  routes?: Record<
    Route,
    Omit<Entry<"routes">, "split" | "baseline"> & {
      split: { [Name in NoInfer<Model>]?: number };
      baseline?: NoInfer<Model>;
    }
  >;

  agents?: Record<string, Naming<Entry<"agents">, "model" | "embedding", NoInfer<Model | Route>>>;
  graphs?: Record<
    string,
    Naming<Omit<Entry<"graphs">, "nodes">, "model", NoInfer<Model | Route>> & {
      nodes: Record<string, WrittenNode>;
    }
  >;
}

/** Types a config. `troika()` still checks it as the Worker starts, which types cannot do in full. */
export const defineConfig = <Model extends string = never, Route extends string = never>(
  config: WrittenConfig<Model, Route>,
): WrittenConfig => config as WrittenConfig;
