import { isObject } from "../../src/util/json.ts";
import type { Json, JsonObject } from "../api/shapes.ts";

const NAMING_KEYS = ["graph", "agent", "tool", "tools", "agents", "graphs"];

/** Whether a part of the config runs what has this name, at any depth. */
function runs(part: Json | undefined, name: string): boolean {
  if (!isObject(part) && !Array.isArray(part)) return false;
  return Object.entries(part).some(
    ([key, value]) =>
      (NAMING_KEYS.includes(key) && [value].flat().includes(name)) || runs(value, name),
  );
}

/** A graph, and all that may run it. A task is listed only under the agent or graph that it began with. */
export function withCallers(graph: string, { agents, graphs }: JsonObject): string[] {
  const entries = [agents, graphs].filter(isObject).flatMap((each) => Object.entries(each));
  const found = new Set([graph]);
  for (const name of found) {
    for (const [caller, definition] of entries) if (runs(definition, name)) found.add(caller);
  }
  return [...found];
}
