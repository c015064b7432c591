import type { Command } from "commander";
import type { Summary } from "../../src/api/task.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { type Filters, filtersIn, type TaskPage, withFilters } from "../filters.ts";
import { positiveInteger } from "../options.ts";
import { brief, fail, note, orFail, print, printJson, table } from "../output.ts";

interface Options extends Connection, Filters {
  limit: number;
  cursor?: string;
  json?: boolean;
}

export function addCommand(program: Command): void {
  withFilters(withConnection(program.command("tasks")))
    .description("list tasks, newest first")

    .option("--limit <count>", "how many, up to 200", positiveInteger, 20)
    .option("--cursor <cursor>", "go on from an earlier page")
    .option("--json", "print the page as JSON")
    .action(tasks);
}

async function tasks(options: Options): Promise<void> {
  const query = { ...filtersIn(options), limit: options.limit, cursor: options.cursor };
  const page = orFail(await connect(options).request<TaskPage>("GET", "tasks", { query }));
  if (!page?.tasks) fail("That is not a list of tasks. Is the URL Troika's?");
  if (options.json) return printJson(page);
  if (page.tasks.length === 0) return note("No tasks.");
  print(table([["ID", "STATUS", "AGENT", "USER", "CREATED", "LATEST"], ...page.tasks.map(rowOf)]));
  if (page.cursor) note(`There are more: add --cursor ${page.cursor}`);
}

function rowOf({
  id,
  trial,
  status,
  agent,
  user,
  createdAt,
  asks,
  reason,
  output,
}: Summary): string[] {
  const latest = asks[0]?.message ?? reason?.message ?? output ?? "";
  return [
    id,
    status,
    trial ? `${agent} (trial)` : agent,
    brief(user, 24),
    createdAt.replace(/\.\d+/, ""),
    brief(latest, 40),
  ];
}
