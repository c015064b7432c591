import { DailyBudget } from "../gate/daily-budget.ts";
import type { FeatureServices } from "../harness/run-context.ts";
import type { Feature } from "../run/feature.ts";
import { mergedOf } from "../run/feature.ts";
import type { Host } from "../task/host.ts";
import { required } from "../util/assert.ts";
import { Directory } from "./directory.ts";
import type { ServiceStores } from "./hooks.ts";
import { Standby } from "./standby.ts";

/** What a service is handed. `id` tells it from the others of its kind. */
export interface ServiceHost
  extends Pick<
    Host,
    "storage" | "clock" | "random" | "fetch" | "env" | "log" | "service" | "current"
  > {
  id: string;
  features: readonly Feature[];
}

/**
 * The kinds of service. A service is a plain class that holds something which outlives a task. Each
 * has an object of its own, of the Tenant's class, so that a project needs no further binding.
 */
export const SERVICES = {
  budget: DailyBudget,
  directory: Directory,
  standby: Standby,
};

export type Services = {
  [Kind in keyof typeof SERVICES]: InstanceType<(typeof SERVICES)[Kind]>;
} & FeatureServices;
export type Service = object & { alarm?(): Promise<void> };

const OWN_STORES: Record<keyof typeof SERVICES, ServiceStores> = {
  // A user's own budget is not copied, and so begins its day again.
  budget: {
    ids: () => ["tenant", "visitors"],
    copied: ["days", "refusal", "unpaid"],
    left: ["holds"],
  },
  directory: { ids: () => [""], copied: ["objects"] },
  standby: { ids: () => [], left: ["texts"] },
};

export const storesOfServices = (features: readonly Feature[]): Record<string, ServiceStores> => ({
  ...OWN_STORES,
  ...mergedOf(features, ({ storesInServices }) => storesInServices),
});

export const serviceName = (kind: keyof Services, id = ""): string => `${kind} ${id}`;

export function openService(
  name: string,
  host: Omit<ServiceHost, "id" | "features">,
  features: readonly Feature[],
): Service {
  const space = name.indexOf(" ");
  const kinds: Feature["services"] = {
    ...SERVICES,
    ...mergedOf(features, ({ services }) => services),
  };
  const Kind = required(kinds[name.slice(0, space)], "a known kind of service");
  return new Kind({ ...host, features, id: name.slice(space + 1) });
}
