import type { Command } from "commander";
import type { Caution } from "../../src/config/launch.ts";
import type { Finding } from "../../src/harness/doctor/probes.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { positiveInteger } from "../options.ts";
import { brief, EXIT, orFail, print, printJson, table } from "../output.ts";

interface Options extends Connection {
  timeout?: number;
  json?: boolean;
}

export function doctorCommand(program: Command): void {
  withConnection(program.command("doctor"))
    .description("try each model and MCP server of a deployment, and say what to change")
    .option("--timeout <seconds>", "how long one may stay silent (default: 10)", positiveInteger)
    .option("--json", "print {ok, findings, cautions}")
    .action(doctor);
}

async function doctor(options: Options): Promise<void> {
  const body = { timeoutSeconds: options.timeout };
  const report = orFail(
    await connect(options).request<{ ok: boolean; findings: Finding[]; cautions: Caution[] }>(
      "POST",
      "doctor",
      {
        body,
      },
    ),
  );
  if (options.json) printJson(report);
  else printFindings(report.findings);
  if (!options.json && report.cautions.length > 0) {
    print(
      `\nBefore you launch:\n${table(report.cautions.map(({ setting, message }) => [`  ${setting}`, message]))}`,
    );
  }
  if (!report.ok) process.exitCode = EXIT.failed;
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
  for (const { subject, check, detail, advice } of findings) {
    if (advice) print(`\n${subject}, ${check}: ${brief(detail, 600)}\n  Change ${advice}`);
  }
}
