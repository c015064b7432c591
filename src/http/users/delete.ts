import { z } from "zod";
import { retrying, taskOf, tenantOf, usersGateOf } from "../../durable/stubs.ts";
import { TASKS_PER_REQUEST } from "../../gate/user-tasks.ts";
import type { Requester } from "../api.ts";
import type { Deleted } from "./erasure.ts";
import { latestTasksOf, TASKS_AT_ONCE } from "./tasks.ts";

export const deletedSchema: z.ZodType<Deleted> = z.object({
  deleted: z.int(),
  unsettled: z
    .array(z.string())
    .describe("The tasks that stay until a write is settled or undone."),
  more: z.boolean().describe("Ask again for the rest."),
});

/** A task is `claimed` if it has passed to another user, as a visitor's does when they sign in. */
type Fate = "deleted" | "absent" | "claimed" | "unsettled";

/**
 * Deletes as many of a user's tasks as one request can, with whatever they had yet to send. Those that
 * must stay are skipped until all others have been tried, so that repeating the request reaches the end.
 */
export async function deleteTasksOf(user: string, request: Requester): Promise<Deleted> {
  const { env } = request;
  const skipped = await retrying(() => usersGateOf(env, user).skippedTasks(user));
  const latest = await latestTasksOf(env, user, new Set(skipped));
  const fates = await deleteSome(latest.ids, user, request);
  const idsWith = (wanted: Fate): string[] =>
    latest.ids.filter((_id, index) => fates[index] === wanted);

  const deleted = idsWith("deleted");
  const gone = [...deleted, ...idsWith("absent")];
  const unsettled = [...skipped, ...idsWith("unsettled")];
  const more = latest.more || fates.length < latest.ids.length;
  // Each task would tell the Tenant by itself, but only after this request has been answered.
  await retrying(() => tenantOf(env).forget(...gone));
  await retrying(() => usersGateOf(env, user).forgetTasks(user, [...gone, ...idsWith("claimed")]));
  if (more) await retrying(() => usersGateOf(env, user).skipTasks(user, idsWith("unsettled")));
  else await retrying(() => usersGateOf(env, user).clearSkippedTasks(user));
  for (const feature of request.deployment.features) await feature.dropUnsentOf?.(env, user);
  return { deleted: deleted.length, unsettled, more };
}

/** Tries the tasks in order until the request's calls are spent. One that stays costs a second call. */
async function deleteSome(ids: string[], user: string, request: Requester): Promise<Fate[]> {
  const fates: Fate[] = [];
  const callsMade = (): number =>
    fates.length + fates.filter((fate) => fate === "unsettled").length;
  while (fates.length < ids.length && callsMade() < TASKS_PER_REQUEST) {
    const size = Math.min(TASKS_AT_ONCE, TASKS_PER_REQUEST - callsMade());
    const batch = ids.slice(fates.length, fates.length + size);
    fates.push(...(await Promise.all(batch.map((id) => deleteOne(id, user, request)))));
  }
  return fates;
}

async function deleteOne(id: string, user: string, { env, caller }: Requester): Promise<Fate> {
  const deletion = { dropsWebhooks: true, by: caller.id, user };
  const refusal = await retrying(() => taskOf(env, id).delete(deletion));
  if (!refusal) return "deleted";
  if (refusal.status !== 409) return refusal.status === 403 ? "claimed" : "absent";
  // Once its write was settled the agent would go on, and might fill the user's memory again.
  await retrying(() => taskOf(env, id).perform("cancel", caller, undefined));
  return "unsettled";
}
