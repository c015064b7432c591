import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { z } from "zod";
import { isObject, parseJson } from "../../src/util/json.ts";
import { merged } from "../merge.ts";
import { fail } from "../output.ts";
import type { Project } from "../project.ts";
import { type Binding, markOf } from "./jurisdiction.ts";
import type { Tenant } from "./tenant.ts";

const secretsSchema = z.array(z.object({ name: z.string() }));
const deploymentSchema = z.object({ versions: z.array(z.object({ version_id: z.string() })) });
const bindingSchema = z.object({ type: z.string(), name: z.string(), text: z.string().optional() });
const versionSchema = z.object({ resources: z.object({ bindings: z.array(bindingSchema) }) });

/** The names of the secrets that Cloudflare holds for the tenant. A Worker that is not there has none. */
export function secretsHeld(tenant: Tenant, project: Project): string[] {
  const held = lookUp(["secret", "list", "--format", "json"], secretsSchema, tenant, project);
  return (held ?? []).map(({ name }) => name);
}

/** The bindings of each version that serves the tenant. A gradual deploy has two. */
export function liveBindings(tenant: Tenant, project: Project): Binding[][] {
  const live = lookUp(["deployments", "status", "--json"], deploymentSchema, tenant, project);
  return (live?.versions ?? []).map(
    ({ version_id: id }) =>
      lookUp(["versions", "view", id, "--json"], versionSchema, tenant, project)?.resources
        .bindings ??
      fail(`Cloudflare lacks the live version of ${tenant.name}. Nothing was deployed.`),
  );
}

/** Has wrangler ask Cloudflare about the tenant's Worker. Returns nothing if that is not there. */
function lookUp<Answer>(
  args: string[],
  schema: z.ZodType<Answer>,
  tenant: Tenant,
  project: Project,
): Answer | undefined {
  const { status, stdout, stderr } = run(args, tenant, project, "pipe");
  // Cloudflare's API gives the code 10007 for a Worker that is not there.
  if (status !== 0)
    return /not found|does not exist|code: 10007|has no deployments/i.test(stderr)
      ? undefined
      : fail(
          `${stderr.trim()}\nCloudflare could not say what ${tenant.name} has. Nothing was deployed.`,
        );
  const answer = parseJson(stdout.slice(Math.max(0, stdout.search(/^[[{]/m))));
  return (
    (answer.ok ? schema.safeParse(answer.value).data : undefined) ??
    fail(`Wrangler did not list what ${tenant.name} has. Nothing was deployed.`)
  );
}

/** Returns the Worker's address, if wrangler names one. The bundle is left in .wrangler/tenants/NAME. */
export function upload(tenant: Tenant, project: Project, isDryRun: boolean): string | undefined {
  const outdir = join(project.root, ".wrangler/tenants", tenant.name);
  const log = `${outdir}.jsonl`;
  rmSync(log, { force: true });
  const { status } = run(
    ["deploy", "--outdir", outdir, ...(isDryRun ? ["--dry-run"] : [])],
    tenant,
    project,
    "inherit",
    { WRANGLER_OUTPUT_FILE_PATH: log },
  );
  if (status !== 0) fail(`Wrangler could not deploy ${tenant.name}. No later tenant was tried.`);
  return existsSync(log) ? addressIn(readFileSync(log, "utf8")) : undefined;
}

/** Wrangler's log lists a deploy's targets: URLs, custom domains, and patterns that name no one address. */
export function addressIn(log: string): string | undefined {
  const targets = log.split("\n").flatMap((line) => {
    const entry = parseJson(line);
    return (entry.ok && isObject(entry.value) && entry.value.targets) || [];
  });
  const [host] = targets.flatMap(
    (target) =>
      /^(?:https:\/\/)?([\w.-]+\.\w+)(?:$| \(custom domain)/.exec(String(target))?.[1] ?? [],
  );
  return host && `https://${host}`;
}

/** Runs wrangler with the tenant's config in the place of the one that the Worker imports. */
function run(
  args: string[],
  tenant: Tenant,
  { root, config }: Project,
  stdio: "pipe" | "inherit",
  env: Record<string, string> = {},
): SpawnSyncReturns<string> {
  const manifest = createRequire(join(root, "package.json")).resolve("wrangler/package.json");
  const folder = mkdtempSync(join(tmpdir(), "troika-"));
  const [module, secrets] = [join(folder, "config.js"), join(folder, "secrets.json")];
  // Its paths are relative to where it lies.
  const settings = join(root, `.wrangler.${tenant.name}.json`);
  const values = { ...tenant.secrets, ...markOf(tenant) };
  const hasSecrets = Object.keys(values).length > 0;
  try {
    writeFileSync(
      module,
      `export default ${JSON.stringify(stringify(tenant.config, { lineWidth: 0 }))};`,
    );
    writeFileSync(secrets, JSON.stringify(values));
    writeFileSync(
      settings,
      JSON.stringify(merged(tenant.wrangler, { alias: { [config?.specifier ?? ""]: module } })),
    );
    const withSecrets = args[0] === "deploy" && hasSecrets ? ["--secrets-file", secrets] : [];
    const command = [
      join(dirname(manifest), "bin/wrangler.js"),
      ...args,
      "--config",
      settings,
      ...withSecrets,
    ];
    return spawnSync(process.execPath, command, {
      cwd: root,
      stdio,
      encoding: "utf8",
      env: { ...process.env, ...env },
    });
  } finally {
    rmSync(folder, { recursive: true });
    rmSync(settings, { force: true });
  }
}
