import type { Checker } from "../expr/checker.ts";
import type { Names } from "../harness/check.ts";
import type { ToolKeys } from "../harness/hooks.ts";
import type { ToolSource } from "../harness/tool/tool.ts";
import type { AgentKeys, EntranceKeys } from "../loop/hooks.ts";
import type { Feature } from "../run/feature.ts";
import { mergedOf } from "../run/feature.ts";
import type { Config, Settings } from "./schema.ts";

/** The keys that features add at the top of the config, each with its schema. */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it in
export interface TopKeys {}

/** The keys that they add under `desk`. */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it in
export interface DeskKeys {}

export interface FeatureKeys {
  top: TopKeys;
  desk: DeskKeys;
  tool: ToolKeys;
  entrance: EntranceKeys;
  agent: AgentKeys;
}

declare module "../run/feature.ts" {
  interface Feature {
    /** Its config keys. For their types, it also adds them to the interface of their place. */
    keys?: { [Place in keyof FeatureKeys]?: Partial<FeatureKeys[Place]> };
    /** A section of its own, each of whose entries is a tool of the same name. */
    toolSection?: string;
    /** The tools that it gives a config. They replace any built-in ones of the same name. */
    tools?(settings: Settings): Record<string, ToolSource>;
    checkConfig?(config: Config, names: Names, check: Checker): void;
    /** Whether it will ask `HarnessIo.grounds` under this config. */
    needsGrounds?(config: Config): boolean;
    /** The models that it calls outside any agent, which a budget in dollars needs the prices of. */
    modelsOf?(config: Config): string[];
  }
}

/** The cast is safe where these are all the features that have added to the interfaces. */
export function featureKeysOf(features: readonly Feature[]): FeatureKeys {
  const at = (place: keyof FeatureKeys): object =>
    mergedOf<object>(features, ({ keys }) => keys?.[place]);
  const keys = {
    top: at("top"),
    desk: at("desk"),
    tool: at("tool"),
    entrance: at("entrance"),
    agent: at("agent"),
  };
  return keys as FeatureKeys;
}
