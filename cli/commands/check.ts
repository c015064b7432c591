import type { Command } from "commander";
import { Configs } from "../../src/config/configs.ts";
import { extensionsOf } from "../../src/config/extensions.ts";
import { upgradeStepsFor } from "../../src/config/upgrade-steps.ts";
import { suggest } from "../../src/expr/checker.ts";
import { FEATURES } from "../../src/features/index.ts";
import { mermaidOf } from "../../src/graph/picture.ts";
import { requireLocations } from "../deploy/location.ts";
import { readTenant, tenantNames } from "../deploy/tenant.ts";
import { InvalidFile, lineOf, placeIssues, readYaml } from "../files.ts";
import { fail, note, print, printJson } from "../output.ts";
import { findProject } from "../project.ts";
import { describeSteps, stepsToTake } from "../upgrade.ts";

interface Options {
  graph?: string;
  json?: boolean;
}

export function addCommand(program: Command): void {
  program
    .command("check")
    .description("find every issue in a config, offline")
    .argument("[file]", "the config (default: the one that the Worker uses, and its tenants)")
    .option("--graph <name>", "print this graph as Mermaid")
    .option("--json", "print {issues, warnings, upgradeSteps}, and with --graph {mermaid}")
    .action(check);
}

async function check(file: string | undefined, options: Options): Promise<void> {
  const project = await findProject();
  const configs = project?.configs ?? new Configs(extensionsOf(FEATURES));
  const yaml = file
    ? readYaml(file)
    : (project?.inlineConfig ?? readYaml(project?.config?.file ?? "troika.yaml"));
  const { config, issues, ...found } = configs.build(yaml.value, yaml.text);
  const warnings = placeIssues(yaml, found.warnings);
  if (!options.json) for (const warning of warnings) note(`warning: ${lineOf(warning)}`);
  if (issues.length > 0) throw new InvalidFile(placeIssues(yaml, issues));

  const steps = upgradeStepsFor({ config, written: yaml.value }, configs.extensions.features);
  if (project && !file) {
    const missing = project.missingClasses.join(", ");
    if (missing) fail(`The Worker must export ${missing}, which wrangler's config binds.`);
    requireLocations(project);
    const shared = new Set(steps.map(({ message }) => message));
    for (const tenant of tenantNames(yaml)) {
      const { config: written } = readTenant(tenant, yaml, project);
      for (const step of upgradeStepsFor(
        { config: configs.build(written).config, written },
        configs.extensions.features,
      )) {
        if (shared.has(step.message)) continue;
        steps.push({ ...step, message: `For ${tenant}, ${step.message}` });
      }
    }
  }
  const upgradeSteps = stepsToTake(steps, project?.root);
  if (!options.json && upgradeSteps.length > 0) note(describeSteps(upgradeSteps));

  const { graph: name } = options;
  const graph =
    name &&
    (config.graphs[name] ??
      fail(`There is no graph "${name}".${suggest(name, Object.keys(config.graphs))}`));
  const mermaid = graph && mermaidOf(graph, config);
  if (options.json) printJson({ issues, warnings, upgradeSteps, mermaid });
  else print(mermaid || `${yaml.file} is valid.`);
}
