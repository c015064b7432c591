// The flags that choose tasks. Each is the parameter of `GET /v1/tasks` that has the same name.

import { type Command, Option } from "commander";
import { STATUSES } from "../src/api/status.ts";
import { OUTCOMES, type Summary } from "../src/api/task.ts";
import type { Client } from "./client.ts";
import { orFail } from "./output.ts";

const FILTERS = {
  status: new Option("--status <status>", "only tasks with this status").choices(STATUSES),
  outcome: new Option("--outcome <outcome>", "only those with this outcome").choices(OUTCOMES),
  agent: new Option("--agent <name>", "only this agent's or graph's"),
  user: new Option("--user <id>", "only this user's"),
  topic: new Option("--topic <name>", "only those that a review gave this topic"),
  channel: new Option("--channel <name>", "only this channel's"),
  rating: new Option("--rating <rating>", "only those with a message that was rated so").choices([
    "up",
    "down",
  ]),
  from: new Option("--from <time>", "only those that began at this ISO date or time, or later"),
  to: new Option("--to <time>", "only those that began before this"),
  search: new Option(
    "--search <text>",
    "only those with these words in their title, or this id or user",
  ),
  chat: new Option("--chat <id>", "only this chat's"),
  traceId: new Option("--trace-id, --traceId <id>", "only this trace's"),
  takenBy: new Option(
    "--taken-by, --takenBy <id>",
    "only those that this member of staff has, or * for anybody",
  ),
};

export type Filters = Partial<Record<keyof typeof FILTERS, string>>;

export const withFilters = (command: Command): Command =>
  Object.values(FILTERS).reduce((each, option) => each.addOption(option), command);

export const filtersIn = (options: Filters): Filters =>
  Object.fromEntries(Object.entries(options).filter(([name]) => Object.hasOwn(FILTERS, name)));

export type TaskPage = { tasks: Summary[]; cursor: string | null };

export async function* pagesOfTasks(client: Client, filters: Filters): AsyncGenerator<Summary[]> {
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page: TaskPage = orFail(
      await client.request<TaskPage>("GET", "tasks", { query: { ...filters, cursor } }),
    );
    yield page.tasks;
    cursor = page.cursor;
  }
}
