import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { isObject, parseJson } from "../../src/util/json.ts";
import { merged } from "../merge.ts";
import { fail } from "../output.ts";
import type { Project } from "../project.ts";
import { markOf } from "./jurisdiction.ts";
import type { Tenant } from "./tenant.ts";

/** The names of the secrets that Cloudflare holds for the tenant. A Worker that is not there has none. */
export function secretsHeld(tenant: Tenant, project: Project): string[] {
  const { status, stdout, stderr } = run(
    ["secret", "list", "--format", "json"],
    tenant,
    project,
    "pipe",
  );
  if (status !== 0 && !/not found|does not exist/i.test(stderr))
    fail(
      `${stderr.trim()}\nCloudflare could not say what ${tenant.name} has. Nothing was deployed.`,
    );
  const listed = parseJson(stdout.slice(Math.max(0, stdout.search(/^\[/m))));
  if (status !== 0) return [];
  if (!listed.ok || !Array.isArray(listed.value))
    fail(`Wrangler did not list the secrets of ${tenant.name}. Nothing was deployed.`);
  return (listed.value as { name: string }[]).map(({ name }) => name);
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
