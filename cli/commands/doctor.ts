import type { Command } from "commander";
import type { Caution } from "../../src/config/launch.ts";
import type { UpgradeStep } from "../../src/config/upgrade-steps.ts";
import type { Issue } from "../../src/expr/checker.ts";
import type { Finding } from "../../src/http/doctor/probes.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { positiveInteger } from "../options.ts";
import { brief, EXIT, orFail, print, printJson, table } from "../output.ts";
import { describeSteps, stepsToTake } from "../upgrade.ts";

interface Options extends Connection {
  timeout?: number;
  json?: boolean;
}

/** A deployment that has yet to be upgraded gives only the first three. */
interface Report {
  ok: boolean;
  findings: Finding[];
  cautions: Caution[];
  warnings?: Issue[];
  upgradeSteps?: UpgradeStep[];
}

export function addCommand(program: Command): void {
  withConnection(program.command("doctor"))
    .description("try each model and MCP server of a deployment, and say what to change")
    .option("--timeout <seconds>", "how long one may stay silent (default: 10)", positiveInteger)
    .option("--json", "print {ok, findings, cautions, warnings, upgradeSteps}")
    .action(doctor);
}

async function doctor(options: Options): Promise<void> {
  const body = { timeoutSeconds: options.timeout };
  const answer = orFail(await connect(options).request<Report>("POST", "doctor", { body }));
  const report = { ...answer, upgradeSteps: stepsToTake(answer.upgradeSteps ?? []) };
  if (options.json) printJson(report);
  else printReport(report);
  if (!report.ok) process.exitCode = EXIT.failed;
}

function printReport({ findings, cautions, warnings = [], upgradeSteps = [] }: Report): void {
  printFindings(findings);
  printSection(
    "Warnings about the live config:",
    warnings.map(({ path, message }) => [path, message]),
  );
  printSection(
    "Before you launch:",
    cautions.map(({ setting, message }) => [setting, message]),
  );
  if (upgradeSteps.length > 0) print(`\n${describeSteps(upgradeSteps)}`);
}

function printSection(title: string, rows: [setting: string, message: string][]): void {
  if (rows.length === 0) return;
  print(`\n${title}\n${table(rows.map(([setting, message]) => [`  ${setting}`, message]))}`);
}

function printFindings(findings: Finding[]): void {
  const rows = findings.map(({ ok, subject, check, durationMs, detail }) => [
    ok ? "ok" : "FAILED",
    subject,
    check,
    `${durationMs} ms`,
    ok ? brief(detail, 80) : "",
  ]);
  print(table(rows) || "The config has no model and no MCP server.");
  for (const { ok, subject, check, detail, advice } of findings) {
    if (ok && !advice) continue;
    print(`\n${subject}, ${check}: ${brief(detail, 600)}`);
    if (advice) print(`  Change ${advice}`);
  }
}
