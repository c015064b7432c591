import { existsSync } from "node:fs";
import { join } from "node:path";
import { settingAt } from "../src/config/changes.ts";
import { LATEST_RELEASE, type UpgradeStep } from "../src/config/upgrade-steps.ts";
import { readDocument } from "./files.ts";

/** Leaves out the steps that a project has taken, or never needed, as its package.json records. */
export function stepsToTake(steps: UpgradeStep[], root = "."): UpgradeStep[] {
  const file = join(root, "package.json");
  const manifest = steps.length > 0 && existsSync(file) ? readDocument(file) : {};
  const upgradedTo = Number(settingAt(settingAt(manifest, "troika"), "upgradedTo")) || 0;
  return steps.filter(({ release }) => release > upgradedTo);
}

export const describeSteps = (steps: UpgradeStep[]): string =>
  [
    "If you are upgrading:",
    ...steps.map(({ message }) => `  ${message}`),
    `To hide these notes, put "troika": { "upgradedTo": ${LATEST_RELEASE} } in package.json.`,
  ].join("\n");
