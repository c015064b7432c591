import type { JsonObject } from "../api/shapes.ts";
import { useResource } from "./use-resource.ts";

/** The current config as it was written, once it has arrived. */
export const useConfig = (): JsonObject | undefined =>
  useResource<{ config: JsonObject }>("/v1/config").value?.config;
