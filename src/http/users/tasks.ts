import pLimit from "p-limit";
import { z } from "zod";
import { retrying, serviceOf, taskOf, tenantOf, usersGateOf } from "../../durable/stubs.ts";
import { TASKS_PER_REQUEST } from "../../gate/user-tasks.ts";
import type { Env } from "../../harness/run-context.ts";
import type { ApiRequest } from "../api.ts";
import { ADMIN } from "../auth.ts";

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

/** As many of a user's tasks as one request can visit. */
export async function latestTasksOf(
  env: Env,
  user: string,
): Promise<{ ids: string[]; more: boolean }> {
  const ids: string[] = [];
  for await (const id of taskIdsOf(env, user)) if (ids.push(id) > TASKS_PER_REQUEST) break;
  return { ids: ids.slice(0, TASKS_PER_REQUEST), more: ids.length > TASKS_PER_REQUEST };
}

export const deletedSchema = z.object({
  deleted: z.int(),
  unsettled: z.array(z.string()).describe("The tasks that stay until a write is settled."),
  more: z.boolean().describe("Ask again for the rest."),
});

export type Deleted = z.infer<typeof deletedSchema>;

/** Deletes as many of a user's tasks as one request can, with whatever they had yet to send. */
export async function deleteTasksOf(user: string, { env, caller }: ApiRequest): Promise<Deleted> {
  const { ids, more } = await latestTasksOf(env, user);
  const deletion = { dropsWebhooks: true, by: caller.id };
  const refusals = await pLimit(TASKS_AT_ONCE).map(ids, (id) =>
    retrying(() => taskOf(env, id).delete(deletion)),
  );
  const unsettled = ids.filter((_id, index) => refusals[index]?.status === 409);
  const gone = ids.filter((_id, index) => refusals[index]?.status !== 409);
  // Each task would tell the Tenant by itself, but only after this request has been answered.
  await retrying(() => tenantOf(env).forget(...gone));
  await retrying(() => usersGateOf(env, user).forgetTasks(user, gone));
  await retrying(() => serviceOf(env, "webhooks").dropAllOf(user));
  return { deleted: refusals.filter((refusal) => !refusal).length, unsettled, more };
}
