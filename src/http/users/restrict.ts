import pLimit from "p-limit";
import { refuseCaller, restrictionNow } from "../../durable/restriction-cache.ts";
import { retrying, taskOf, tenantOf, usersGateOf } from "../../durable/stubs.ts";
import { TASKS_PER_REQUEST } from "../../gate/user-tasks.ts";
import { isAdminKey, usersBehind } from "../../task/access.ts";
import type { UserAction } from "../../tenant/tenant.ts";
import type { ApiRequest } from "../api.ts";
import { ADMIN } from "../auth.ts";
import { Refused, reject } from "../errors.ts";
import { taskIn } from "../tasks.ts";
import { latestTasksOf, latestThreadsOf, TASKS_AT_ONCE } from "./tasks.ts";

/** Revokes, blocks or unblocks the user in the URL. Streams look for that themselves, but sockets sleep. */
export async function restrict(
  { env, deployment, caller, params: { id = "" } }: ApiRequest,
  action: UserAction,
): Promise<undefined> {
  if (id === ADMIN.id)
    reject("invalid", "The admin is not a user. To end the admin key, change it.");
  deployment.restrictions.learn(
    await retrying(() => tenantOf(env).restrict(id, action, caller.id)),
  );
  if (action === "unblocked") return;

  const why = action === "blocked" ? action : "revoked";
  const watched = await retrying(() => usersGateOf(env, id).tasksOf(id, "socket"));
  await pLimit(TASKS_AT_ONCE).map(watched, (taskId) =>
    retrying(() => taskOf(env, taskId).disconnect(id, why)),
  );
  if (action === "blocked") {
    const [{ ids }, threads] = await Promise.all([
      latestTasksOf(env, id),
      latestThreadsOf(env, id),
    ]);
    const tasks = [...ids.map((taskId) => ({ id: taskId, user: id })), ...threads];
    await pLimit(TASKS_AT_ONCE).map(tasks.slice(0, TASKS_PER_REQUEST), ({ id: taskId, user }) =>
      retrying(() => taskOf(env, taskId).perform("clearQueue", caller, { user })),
    );
  }
  // A tenant's own issuer gives times in whole seconds, so its next token must fall in a later one.
  if (why === "revoked" && (await deployment.current(env)).config.auth) await scheduler.wait(1000);
}

/**
 * Notes a socket that has just opened, so that `restrict` finds it. The caller is then checked afresh, since
 * a restriction that came before the note would otherwise never reach it.
 */
export async function watchSocket(request: ApiRequest): Promise<void> {
  const {
    env,
    caller,
    params: { id = "" },
  } = request;
  if (isAdminKey(caller)) return;
  try {
    for (const user of usersBehind(caller)) {
      const until = caller.expiresAt ?? Number.MAX_SAFE_INTEGER;
      await retrying(() => usersGateOf(env, user).addTask(user, "socket", id, until));
    }
    const refusal = await refuseCaller(caller, (user) => restrictionNow(env, user));
    if (refusal) throw new Refused(refusal);
  } catch (thrown) {
    await taskIn(request).disconnect(caller.id, "revoked");
    throw thrown;
  }
}
