import type { Command } from "commander";
import {
  type BacktestPage,
  type BacktestReport,
  runBacktest,
} from "../../src/features/backtest/report.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { configIn } from "../eval/variants.ts";
import { type Filters, filtersIn, withFilters } from "../filters.ts";
import { brief, note, orFail, print, printJson, showProgress, table } from "../output.ts";

interface Options extends Connection, Filters {
  sum?: string;
  json?: boolean;
}

export function addCommand(program: Command): void {
  withFilters(withConnection(program.command("backtest")))
    .description(
      "say what a config's rules would have made of recorded tasks. It needs no model, and changes nothing",
    )
    .argument("<file>", "the config")
    .option("--sum <expression>", "add this up for each kind of change, as in args.amount")
    .option("--json", "print {tasks, calls, changes, sums}")
    .action(backtest);
}

async function backtest(file: string, options: Options): Promise<void> {
  const client = connect(options);
  const body = { config: await configIn(file, client), sum: options.sum };
  const report = await runBacktest(
    async (cursor) =>
      orFail(
        await client.request<BacktestPage>("POST", "backtests", {
          body,
          query: { ...filtersIn(options), cursor },
        }),
      ),
    (tasks) => showProgress(`${tasks} tasks have been read.`),
  );
  const unsummed = report.changes.filter(({ tool, amount }) => tool && amount === undefined).length;
  if (options.sum && unsummed > 0)
    note(`--sum gave no number for ${unsummed} of the calls, which the sums leave out.`);
  if (options.json) printJson(report);
  else print(inWords(report));
}

function inWords({ tasks, calls, changes, sums }: BacktestReport): string {
  const read = `${tasks} tasks were read, with ${calls} writes.`;
  if (changes.length === 0) return `${read} Nothing would have gone differently.`;
  const rows = changes.map(({ task, seq, tool = "(a message)", was, now, reason }) => [
    task,
    String(seq),
    tool,
    was,
    now,
    brief(reason, 80),
  ]);
  const kinds = Array.from(
    Map.groupBy(changes, ({ was, now }) => `${was}>${now}`),
    ([kind, own]) => {
      const worth = sums[kind] === undefined ? "" : `, worth ${sums[kind]}`;
      const approved = own.filter(({ approvedBy }) => approvedBy === "staff").length;
      return `${own.length} ${own[0]?.was} would have been ${own[0]?.now}${worth}.${approved ? ` Staff had approved ${approved}.` : ""}`;
    },
  );
  return [
    table([["TASK", "SEQ", "TOOL", "WAS", "NOW", "WHY"], ...rows]),
    "",
    read,
    ...kinds,
    "What the agent would have done next cannot be known.",
  ].join("\n");
}
