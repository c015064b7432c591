import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { changedPaths, isSame, lostChanges, settingAt } from "../../src/config/changes.ts";
import { rewriteYaml } from "../../src/config/rewrite.ts";
import { suggest } from "../../src/expr/checker.ts";
import { DEPLOYED, isVersionOf, type VersionEntry } from "../../src/tenant/versions.ts";
import { isObject, type JsonObject } from "../../src/util/json.ts";
import { type Client, type Connection, connect, withConnection } from "../client.ts";
import { tenantNames } from "../deploy/tenant.ts";
import { readYaml, type YamlFile } from "../files.ts";
import { merged, patchBetween } from "../merge.ts";
import { fail, orFail, print } from "../output.ts";
import { findProject } from "../project.ts";

interface Options extends Connection {
  tenant?: string;
  force?: boolean;
}

interface Version {
  version: string;
  config: JsonObject;
  yaml?: string;
}

/** The file that a pull writes. */
interface Target {
  yaml: YamlFile;
  /** The config that a deploy of it would offer now. */
  config: JsonObject;
  /** What it must hold for a deploy to offer this config. */
  contentFor(config: JsonObject): JsonObject;
}

export function addCommand(program: Command): void {
  const config = program.command("config").description("work with a deployment's live config");
  withConnection(config.command("pull"))
    .description("write the live config into the project's file")
    .option("--tenant <name>", "write what differs for this tenant into tenants/NAME.yaml")
    .option("--force", "overwrite edits of the file that have not been deployed")
    .action(pull);
}

async function pull(options: Options): Promise<void> {
  const { yaml, config, contentFor } = await findTarget(options.tenant);
  const client = connect(options);
  const live = orFail(await client.request<Version>("GET", "config", { query: { yaml: "true" } }));
  if (isSame(config, live.config))
    return print(`${yaml.file} already has version ${live.version}.`);

  const lost = options.force ? [] : await editsAtRisk(config, live, client);
  if (lost.length > 0) {
    fail(
      `A pull would lose edits that were never deployed to ${client.url}: ${lost.join(", ")}.\nDeploy them first, which keeps the live changes, or give --force. ${yaml.file} is unchanged.`,
    );
  }
  const text = rewriteYaml(yaml.text, contentFor(live.config), live.yaml);
  writeFileSync(yaml.file, yaml.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  print(`Wrote version ${live.version} to ${yaml.file}. These changed:`);
  for (const path of changedPaths(config, live.config)) print(`  ${path}`);
}

/** The paths at which the project has something that the deployment has never had. */
async function editsAtRisk(local: JsonObject, live: Version, client: Client): Promise<string[]> {
  const deployed = orFail(await client.request<Version>("GET", `config/versions/${DEPLOYED}`));
  const lost = lostChanges(deployed.config, local, live.config);
  if (lost.length === 0) return [];
  // What an earlier pull wrote is no edit, since the deployment keeps that version.
  const { versions } = orFail(
    await client.request<{ versions: VersionEntry[] }>("GET", "config/versions"),
  );
  return versions.some(({ version }) => isVersionOf(version, JSON.stringify(local))) ? [] : lost;
}

async function findTarget(tenant: string | undefined): Promise<Target> {
  const project = await findProject();
  if (project && !project.config) {
    fail(
      "The Worker's config is written in its code, and a pull can only write a YAML file. Read the live config on the console's Config page, or at /v1/config, and copy the changes.",
    );
  }
  const base = readYaml(project?.config?.file ?? "troika.yaml");
  const names = tenantNames(base);
  if (tenant === undefined) {
    if (names.length === 0) return { yaml: base, config: mapIn(base), contentFor: (live) => live };
    fail(
      `All tenants share ${base.file}, so one's live config must not go into it. Give --tenant, with one of: ${names.join(", ")}.`,
    );
  }
  if (!names.includes(tenant)) fail(`There is no tenant "${tenant}".${suggest(tenant, names)}`);
  return tenantTarget(base, readYaml(join(dirname(base.file), "tenants", `${tenant}.yaml`)));
}

function tenantTarget(base: YamlFile, yaml: YamlFile): Target {
  const { wrangler: _settings, ...overrides } = mapIn(yaml);
  function contentFor(live: JsonObject): JsonObject {
    const patch = patchBetween(base.value, live, overrides);
    const unwritten = changedPaths(merged(base.value, patch), live);
    if (unwritten.length > 0) {
      fail(`In ${yaml.file}, null removes a key, so it cannot hold ${unwritten.join(", ")}.`);
    }
    const wrangler = settingAt(yaml.value, "wrangler");
    const content: JsonObject = wrangler === undefined ? patch : { ...patch, wrangler };
    const keptKeys = Object.entries(mapIn(yaml)).filter(([key]) => Object.hasOwn(content, key));
    return { ...Object.fromEntries(keptKeys), ...content };
  }
  return { yaml, config: merged(base.value, overrides), contentFor };
}

const mapIn = ({ file, value }: YamlFile): JsonObject =>
  isObject(value) ? value : fail(`${file} must hold a map.`);
