import { readFileSync } from "node:fs";
import { locationProblem } from "../../src/durable/location.ts";
import { isObject, type Json } from "../../src/util/json.ts";
import { InvalidFile } from "../files.ts";
import type { Project } from "../project.ts";

const NAME = "TROIKA_LOCATION";

/** The value that one of wrangler's configs, or one of its environments, gives the variable. */
export const locationIn = (settings: Json | undefined): Json | undefined =>
  isObject(settings) && isObject(settings.vars) ? settings.vars[NAME] : undefined;

/** Throws an issue at its place in a file, if the `TROIKA_LOCATION` that the file gives is no hint. */
export function requireLocation(value: Json | undefined, file: string): void {
  const message = locationProblem(value);
  if (!message) return;
  // The file may be TOML, JSON, YAML or a list of variables, so the place is found by its text.
  const lines = readFileSync(file, "utf8").split("\n");
  const setting = new RegExp(`${NAME}\\W+${String(value).replace(/\W/g, "\\$&")}(?![\\w-])`);
  const index = lines.findIndex((line) => setting.test(line));
  const column = (lines[index]?.search(setting) ?? 0) + 1;
  throw new InvalidFile([{ file, line: Math.max(index, 0) + 1, column, path: NAME, message }]);
}

/** Checks the location in wrangler's config, and in each of its environments. */
export function requireLocations({ wrangler, wranglerFile }: Project): void {
  const environments = isObject(wrangler.env) ? Object.values(wrangler.env) : [];
  for (const settings of [wrangler, ...environments]) {
    requireLocation(locationIn(settings), wranglerFile);
  }
}
