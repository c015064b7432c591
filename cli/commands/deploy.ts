import { type Command, Option } from "commander";
import { canonical, type Json } from "../../src/util/json.ts";
import { requireSameJurisdiction } from "../deploy/jurisdiction.ts";
import { readTenant, type Tenant, tenantNames } from "../deploy/tenant.ts";
import { liveBindings, secretsHeld, upload } from "../deploy/wrangler.ts";
import { readYaml } from "../files.ts";
import { repeated } from "../options.ts";
import { fail, note } from "../output.ts";
import { findProject } from "../project.ts";

interface Options {
  tenant?: string[];
  all?: boolean;
  dryRun?: boolean;
}

export function addCommand(program: Command): void {
  program
    .command("deploy")
    .description("deploy a Worker for each tenant, from tenants/NAME.yaml and tenants/NAME.env")
    .option("--tenant <name>", "this tenant; may be repeated", repeated)
    .addOption(new Option("--all", "every tenant").conflicts("tenant"))
    .option("--dry-run", "check and bundle, without reaching Cloudflare")
    .action(deploy);
}

/** Every tenant is checked before the first is deployed. */
async function deploy({ tenant, all, dryRun = false }: Options, command: Command): Promise<void> {
  if (!tenant && !all) command.error("error: give --tenant <name> or --all");
  const project = (await findProject()) ?? fail("There is no wrangler.toml here. Run troika init.");
  const base = readYaml(
    project.config?.file ?? fail("The Worker must import its config from a YAML file."),
  );
  const tenants = [...new Set(tenant ?? tenantNames(base))].map((name) =>
    readTenant(name, base, project),
  );
  if (tenants.length === 0)
    fail("There are no tenants. Add tenants/NAME.yaml, which may be empty.");
  requireApart(tenants, "Worker's name", ({ wrangler }) => wrangler.name);
  requireApart(tenants, "routes", ({ wrangler }) =>
    [wrangler.routes ?? wrangler.route ?? []].flat().map(canonical).join(),
  );
  requireApart(tenants, "TROIKA_ADMIN_KEY", ({ secrets }) => secrets.TROIKA_ADMIN_KEY);

  // Ctrl+C still ends wrangler. This process must outlive it, to remove the secrets.
  process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143));
  const lacks = tenants.flatMap((each) => {
    const held = dryRun ? [] : secretsHeld(each, project);
    requireSameJurisdiction(each, dryRun ? [] : liveBindings(each, project));
    const missing = each.missing.filter((name) => !held.includes(name));
    return missing.length > 0
      ? `${each.name} lacks secrets: ${missing.join(", ")}. Put them in ${each.secretsFile}.`
      : [];
  });
  if (lacks.length > 0 && !dryRun) fail(`${lacks.join("\n")}\nNothing was deployed.`);
  if (lacks.length > 0)
    note(`${lacks.join("\n")}\nA deploy would stop here, unless Cloudflare already has them.`);

  for (const each of tenants) {
    note(`\n${each.name}: ${dryRun ? "bundling" : "deploying"} the Worker ${each.wrangler.name}`);
    const address = upload(each, project, dryRun);
    if (!dryRun && each.config.schedules) await beginSchedules(each.config.publicUrl ?? address);
  }
}

/** A Worker runs only when it is asked something, so its schedules begin with its first request. */
async function beginSchedules(address: Json | undefined): Promise<void> {
  const url = `${String(address ?? "THE-WORKER").replace(/\/$/, "")}/health`;
  const answer = address
    ? await fetch(url, { signal: AbortSignal.timeout(20_000) }).catch(() => undefined)
    : undefined;
  note(
    answer?.ok
      ? "Its schedules have begun."
      : `Its schedules begin with its first request. Open ${url} now.`,
  );
}

/** With one name, two tenants would share their storage. With one key, their tokens. */
function requireApart(tenants: Tenant[], what: string, of: (tenant: Tenant) => unknown): void {
  for (const [value, same] of Map.groupBy(tenants, of)) {
    if (value && same.length > 1)
      fail(
        `${same.map(({ name }) => name).join(" and ")} have the same ${what}. Give each its own.`,
      );
  }
}
