import { z } from "zod";
import { summarySchema } from "../../api/task.ts";
import { refuseCaller, restrictionNow } from "../../durable/restriction-cache.ts";
import { retrying, taskOf, tenantOf } from "../../durable/stubs.ts";
import type { Env } from "../../harness/run-context.ts";
import type { ApiRequest, App } from "../../http/api.ts";
import { route } from "../../http/api.ts";
import { ADMIN, verifyToken } from "../../http/auth.ts";
import { Refused, reject, unlessRefused } from "../../http/errors.ts";
import { noteTask, requireUserRate, taskIdIn, waitSchema } from "../../http/tasks.ts";
import type { Refusal } from "../../task/access.ts";
import { isStaff, VISITOR } from "../../task/access.ts";

export function claimRoutes(app: App): void {
  route(app, {
    on: "POST /v1/tasks/{id}/claim",
    summary: "Gives a visitor's task to the signed-in user who calls",
    body: z.strictObject({ visitorToken: z.string().describe("The token of the task's visitor.") }),
    query: waitSchema,
    answer: summarySchema,
    async handle(request) {
      const { env, deployment, caller, query } = request;
      if (isStaff(caller) || caller.id.startsWith(VISITOR))
        reject("forbidden", "Only a signed-in user may claim a task.");
      const id = taskIdIn(request);
      const visitor = await visitorIn(request);
      await requireUserRate(request, id);
      const claim = { visitor, user: caller.id, config: (await deployment.current(env)).pinned };
      // Neither of the two may open the task both before and after, so the admin makes the change.
      const pass = (taskId: string): Promise<Refusal | undefined> =>
        retrying(() =>
          taskOf(env, taskId).perform("claim", { ...ADMIN, actedBy: caller.actedBy }, claim),
        );
      unlessRefused(await pass(id));
      for (const fork of await forksOf(id, visitor, env)) {
        await noteTask(env, caller.id, fork);
        await pass(fork);
      }
      return retrying(() => taskOf(env, id).get(caller, query.wait));
    },
  });
}

/** A bad token here must not give 401, which would tell the client that the caller's own has ended. */
async function visitorIn({
  env,
  deployment,
  body,
}: ApiRequest<{ visitorToken: string }>): Promise<string> {
  const visitor = await verifyToken(body.visitorToken, env, deployment).catch((thrown) => {
    if (thrown instanceof Refused && thrown.refusal.status === 401) return undefined;
    throw thrown;
  });
  if (!visitor?.id.startsWith(VISITOR))
    reject("forbidden", "visitorToken is no visitor's token, or has expired.");
  if (await refuseCaller(visitor, (user) => restrictionNow(env, user)))
    reject("forbidden", "That visitor is blocked, or their token has been revoked.");
  return visitor.id;
}

/** Staff's forks hold the conversation too, so erasing the user must reach them. */
async function forksOf(taskId: string, visitor: string, env: Env): Promise<string[]> {
  const { tasks } = await retrying(() => tenantOf(env).tasks(ADMIN, { user: visitor, limit: 200 }));
  const family = new Set([taskId]);
  // A set's loop also visits what is added to it meanwhile, which finds the forks of forks.
  for (const id of family)
    for (const task of tasks) if (task.forkedFrom === id) family.add(task.id);
  return [...family].slice(1);
}
