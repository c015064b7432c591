import { retrying, tenantOf, usersGateOf } from "../../durable/stubs.ts";
import { TASKS_PER_REQUEST } from "../../gate/user-tasks.ts";
import type { Env } from "../../harness/run-context.ts";
import { isStaff, VISITOR } from "../../task/access.ts";
import type { ApiRequest } from "../api.ts";
import { ADMIN } from "../auth.ts";
import { reject } from "../errors.ts";

export const TASKS_AT_ONCE = 50;

/** The ids of a user's tasks, newest first. The latest come from their gate, since the Tenant's list may lag. */
export async function* taskIdsOf(env: Env, user: string): AsyncGenerator<string> {
  const recent = new Set(await retrying(() => usersGateOf(env, user).tasksOf(user, "own")));
  yield* recent;
  let cursor: string | undefined;
  do {
    const page = await retrying(() => tenantOf(env).tasks(ADMIN, { user, cursor, limit: 200 }));
    for (const { id } of page.tasks) if (!recent.has(id)) yield id;
    cursor = page.cursor ?? undefined;
  } while (cursor);
}

/** As many of a user's tasks as one request can visit, leaving out the `skipped`. */
export async function latestTasksOf(
  env: Env,
  user: string,
  skipped: ReadonlySet<string> = new Set(),
): Promise<{ ids: string[]; more: boolean }> {
  const ids: string[] = [];
  for await (const id of taskIdsOf(env, user)) {
    if (!skipped.has(id) && ids.push(id) > TASKS_PER_REQUEST) break;
  }
  return { ids: ids.slice(0, TASKS_PER_REQUEST), more: ids.length > TASKS_PER_REQUEST };
}

/** The latest threads that visitors have written from this address or number, which a block may name in place of an id. */
export async function latestThreadsOf(
  env: Env,
  contact: string,
): Promise<{ id: string; user: string }[]> {
  const { tasks } = await retrying(() =>
    tenantOf(env).tasks(ADMIN, { search: contact, limit: 200 }),
  );
  return tasks.filter(
    (task) => task.channel && task.contact === contact && task.user.startsWith(VISITOR),
  );
}

/** The user in the URL, if the caller is staff or is that user. */
export function userIn({ caller, params: { id = "" } }: ApiRequest): string {
  if (!isStaff(caller) && caller.id !== id) reject("not_found", "There is no such user.");
  return id;
}
