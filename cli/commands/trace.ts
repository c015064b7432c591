import type { Command } from "commander";
import type { Trace, TracedRun } from "../../src/task/views/trace.ts";
import { wholeTrace } from "../../src/task/views/trace-pages.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { brief, orFail, print, printJson } from "../output.ts";

export function addCommand(program: Command): void {
  withConnection(program.command("trace"))
    .description("print a task's tree of runs")
    .argument("<task>", "the task's id")
    .option("--json", "print the tree as JSON, with inputs and outputs")
    .action(trace);
}

async function trace(id: string, options: Connection & { json?: boolean }): Promise<void> {
  const client = connect(options);
  const path = `tasks/${encodeURIComponent(id)}/trace`;
  const traced = await wholeTrace(async (after) =>
    orFail(await client.request<Trace>("GET", `${path}?after=${after}`)),
  );
  if (options.json) printJson(traced);
  else print(traced.turns.flatMap(linesOf).join("\n"));
}

function linesOf(run: TracedRun): string[] {
  const below = run.children.flatMap((child, index) => {
    const [branch, indent] = index === run.children.length - 1 ? ["└ ", "  "] : ["├ ", "│ "];
    return linesOf(child).map((line, row) => (row === 0 ? branch : indent) + line);
  });
  return [labelOf(run), ...below];
}

function labelOf(run: TracedRun): string {
  const { kind, name, status, durationMs, usage, attempts, reason } = run;
  const tokens = usage.inputTokens + usage.outputTokens;
  const showsValues = kind === "turn" || kind === "tool";
  return [
    kind === "turn" ? `turn ${run.turn} ${name}` : `${kind} ${brief(name)}`,
    status,
    `${durationMs} ms`,
    tokens > 0 && `${tokens} tokens`,
    usage.costUsd > 0 && `$${usage.costUsd.toFixed(4)}`,
    attempts.length > 1 && `${attempts.length} attempts`,
    showsValues && `${brief(run.input, 40)} → ${brief(run.output ?? "", 40)}`,
    reason && brief(`${reason.code}: ${reason.message}`, 120),
  ]
    .filter(Boolean)
    .join("  ");
}
