import { z } from "zod";
import { restrictionNow } from "../../durable/restriction-cache.ts";
import { retrying, tenantOf } from "../../durable/stubs.ts";
import { type App, route } from "../api.ts";
import { addToAudit } from "../audit.ts";
import { reject } from "../errors.ts";
import { pageSchema, requireUserRate } from "../tasks.ts";
import { deletedSchema, deleteTasksOf } from "../users/delete.ts";
import { exportOf } from "../users/export.ts";
import { restrict } from "../users/restrict.ts";
import { userIn } from "../users/tasks.ts";

const RESTRICTING = [
  ["revoke", "revoked", "Ends every token that has been issued to a user so far"],
  ["block", "blocked", "Refuses every request of a user's, and every one made for them"],
  ["unblock", "unblocked", "Lifts a block"],
] as const;

/** The routes that are about one user, and the audit log. */
/** An audit entry names this many of the tasks that an erasure has left. */
const AUDITED_TASKS = 10;

export function userRoutes(app: App): void {
  route(app, {
    on: "GET /v1/users/{id}",
    summary: "Says whether a user is blocked, and what they have spent in this UTC day",
    role: "staff",
    answer: z.object({
      id: z.string(),
      blocked: z.boolean(),
      today: z.object({ modelCalls: z.number(), tokens: z.number(), costUsd: z.number() }),
    }),
    async handle({ env, params: { id = "" } }) {
      const [{ isBlocked }, today] = await Promise.all([
        restrictionNow(env, id),
        retrying(() => tenantOf(env).spentToday(id)),
      ]);
      return { id, blocked: isBlocked, today };
    },
  });

  for (const [verb, action, summary] of RESTRICTING) {
    route(app, {
      on: `POST /v1/users/{id}/${verb}`,
      summary,
      role: "admin",
      status: 204,
      handle: (request) => restrict(request, action),
    });
  }

  route(app, {
    on: "GET /v1/users/{id}/export",
    summary:
      "Gives a user's conversations, files, ratings and memory as JSON Lines, to the admin or to them",
    async handle(request) {
      const { c, caller } = request;
      if (caller.role === "staff") reject("forbidden", "Only the admin, or the user, may do this.");
      const id = userIn(request);
      await requireUserRate(request);
      await addToAudit(request, "user.exported", { user: id });
      return c.body(exportOf(request, id), 200, {
        "content-type": "application/x-ndjson",
        "content-disposition": 'attachment; filename="export.jsonl"',
        "cache-control": "no-store",
      });
    },
  });

  route(app, {
    on: "DELETE /v1/users/{id}",
    summary: "Erases a user's tasks and memory, and revokes their tokens",
    role: "admin",
    answer: deletedSchema,
    async handle(request) {
      const {
        env,
        params: { id = "" },
      } = request;
      await restrict(request, "erased");
      const deleted = await deleteTasksOf(id, request);
      // This comes last, since a task could add to the memory until it was deleted or cancelled.
      for (const feature of request.deployment.features) await feature.eraseUser?.(env, id);
      // The log already says "erased", which must not be its last word while conversations stay.
      const unsettled = deleted.unsettled.slice(0, AUDITED_TASKS);
      if (unsettled.length > 0)
        await addToAudit(request, "user.erasureUnfinished", { user: id, unsettled });
      return deleted;
    },
  });

  route(app, {
    on: "GET /v1/audit",
    summary: "Lists who did what, newest first",
    isList: true,
    role: "admin",
    query: pageSchema,
    answer: z.object({
      entries: z.array(
        z.looseObject({
          at: z.iso.datetime(),
          by: z.string().nullable(),
          actedBy: z.string().optional().describe("Who acted for that user, with Troika-User."),
          action: z.string(),
          taskId: z.string().optional(),
        }),
      ),
      cursor: z.string().nullable(),
    }),
    handle: ({ env, query }) => retrying(() => tenantOf(env).audit(query)),
  });
}
