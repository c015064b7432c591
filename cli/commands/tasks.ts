import { type Command, Option } from "commander";
import { STATUSES } from "../../src/api/status.ts";
import type { Summary } from "../../src/api/task.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { positiveInteger } from "../options.ts";
import { brief, fail, note, orFail, print, printJson, table } from "../output.ts";

interface Options extends Connection {
  status?: string;
  agent?: string;
  user?: string;
  limit: number;
  cursor?: string;
  json?: boolean;
}

type Page = { tasks: Summary[]; cursor: string | null };

export function tasksCommand(program: Command): void {
  withConnection(program.command("tasks"))
    .description("list tasks, newest first")
    .addOption(new Option("--status <status>", "only those with this status").choices(STATUSES))
    .option("--agent <name>", "only this agent's or graph's")
    .option("--user <id>", "only this user's")
    .option("--limit <count>", "how many, up to 200", positiveInteger, 20)
    .option("--cursor <cursor>", "go on from an earlier page")
    .option("--json", "print the page as JSON")
    .action(tasks);
}

async function tasks(options: Options): Promise<void> {
  const { status, agent, user, limit, cursor } = options;
  const query = { status, agent, user, limit, cursor };
  const page = orFail(await connect(options).request<Page>("GET", "tasks", { query }));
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
