import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { suggest } from "../../src/expr/checker.ts";
import { referencesOf } from "../../src/expr/references.ts";
import { jsonObject } from "../../src/expr/schema.ts";
import { expressionsIn } from "../../src/expr/template.ts";
import { isObject, type Json, type JsonObject, mapValues } from "../../src/util/json.ts";
import {
  InvalidFile,
  placeIssues,
  readVariables,
  readYaml,
  shapeOf,
  type YamlFile,
} from "../files.ts";
import { merged } from "../merge.ts";
import { fail } from "../output.ts";
import type { Project } from "../project.ts";
import { locationIn, requireLocation } from "./location.ts";

/** All that one tenant's Worker is made of, beside the code. */
export interface Tenant {
  name: string;
  config: JsonObject;
  wrangler: JsonObject;
  secretsFile: string;
  secrets: Record<string, string | undefined>;
  /** What it needs in `env`, and gets from neither its file of secrets nor wrangler's config. */
  missing: string[];
}

/** It becomes part of a host name. */
const TENANT_NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;

const folderOf = (base: YamlFile): string => join(dirname(base.file), "tenants");

export function tenantNames(base: YamlFile): string[] {
  const files = existsSync(folderOf(base)) ? readdirSync(folderOf(base)) : [];
  const misnamed = files.find((file) => file.endsWith(".yml"));
  if (misnamed) fail(`Rename ${misnamed}: a tenant's file ends in .yaml.`);
  return files.flatMap((file) => /^(.+)\.yaml$/.exec(file)?.[1] ?? []).sort();
}

export function readTenant(name: string, base: YamlFile, project: Project): Tenant {
  if (!TENANT_NAME.test(name))
    fail(`"${name}" cannot name a tenant. Use small letters, digits and hyphens.`);
  const [file, secretsFile] = [".yaml", ".env"].map((ending) =>
    join(folderOf(base), name + ending),
  ) as [string, string];
  if (!existsSync(file))
    fail(`There is no ${file}. It may be empty.${suggest(name, tenantNames(base))}`);

  const yaml = readYaml(file);
  const { wrangler: own = {}, ...overrides } = shapeOf(
    yaml,
    z.looseObject({ wrangler: jsonObject.optional() }),
  );
  const config = merged(base.value, overrides as JsonObject);
  // Merging loses what only the text shows, such as a number that is too long, so each text is given.
  const { issues } = project.configs.build(config, base.text, yaml.text);
  if (issues.length > 0) {
    const isOwn = ({ path }: { path: string }): boolean =>
      holds(yaml.value, path) || !holds(base.value, path);
    const inherited = issues
      .filter((issue) => !isOwn(issue))
      .map((issue) => ({ ...issue, message: `for ${name}: ${issue.message}` }));
    throw new InvalidFile([
      ...placeIssues(yaml, issues.filter(isOwn)),
      ...placeIssues(base, inherited),
    ]);
  }

  // A route can lead to only one Worker, so no tenant inherits one.
  const { route, routes, env, ...shared } = project.wrangler;
  const secrets = Object.fromEntries(
    Object.entries(readVariables(secretsFile)).filter(([, value]) => value),
  );
  if (secrets.TROIKA_ADMIN_KEY && !/^[!-~]{16,}$/.test(secrets.TROIKA_ADMIN_KEY))
    fail(
      `${secretsFile}: TROIKA_ADMIN_KEY needs 16 or more ASCII characters. Use openssl rand -hex 24.`,
    );
  // A variable cannot have the name of a secret.
  const vars = merged(
    shared.vars,
    mapValues(secrets, () => null),
  );
  const wrangler = merged({ ...shared, vars, name: `${shared.name}-${name}` }, own);
  requireLocation(secrets.TROIKA_LOCATION, secretsFile);
  requireLocation(
    locationIn(wrangler),
    locationIn(own) === undefined ? project.wranglerFile : file,
  );
  const given = [...Object.keys(wrangler.vars ?? {}), ...bindingsIn(wrangler)];
  const missing = neededBy(config, project).filter(
    (each) => !secrets[each] && !given.includes(each),
  );
  return { name, config, wrangler, secretsFile, secrets, missing };
}

const holds = (document: Json, path: string): boolean =>
  path
    .split(".")
    .reduce<Json | undefined>((at, key) => (at as JsonObject | undefined)?.[key], document) !==
  undefined;

/** Wrangler's lists name a binding by `binding`, or for a Durable Object by `name`. */
function bindingsIn(value: Json): Json[] {
  if (typeof value !== "object" || value === null) return [];
  const own = isObject(value) ? [value.binding ?? value.name ?? null] : [];
  return [...own, ...Object.values(value).flatMap(bindingsIn)];
}

function neededBy(config: JsonObject, { configs }: Project): string[] {
  const read = expressionsIn(config).flatMap((expression) =>
    referencesOf(expression).paths.flatMap(([root, name]) => {
      const isOptional =
        expression.includes(`env.?${name}`) || expression.includes(`has(env.${name})`);
      return root === "env" && name && !isOptional ? name : [];
    }),
  );
  const bound = configs.extensions.plugins.flatMap(({ bindings = [] }) => bindings);
  return [...new Set(["TROIKA_ADMIN_KEY", ...read, ...bound])];
}
