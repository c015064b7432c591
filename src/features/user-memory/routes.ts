import { z } from "zod";
import { retrying, serviceOf } from "../../durable/stubs.ts";
import { type ApiRequest, type App, route } from "../../http/api.ts";
import { addToAudit } from "../../http/audit.ts";
import { userIn } from "../../http/users/tasks.ts";
import { isStaff, refuse } from "../../task/access.ts";
import type { FactChange, UserFact } from "./run.ts";
import { userRecordOf } from "./run.ts";

/** The routes for what agents remember of a user. They are for staff, and for that user. */
export function memoryRoutes(app: App): void {
  route(app, {
    on: "GET /v1/users/{id}/memory",
    summary: "Lists what is remembered of a user, oldest first",
    isList: true,
    answer: z.object({
      facts: z.array(z.object({ id: z.string(), fact: z.string(), at: z.iso.datetime() })),
    }),
    handle: async (request) => ({
      facts: (await factsOf(request)).map(({ id, fact, at }) => ({ id, fact, at })),
    }),
  });

  route(app, {
    on: "DELETE /v1/users/{id}/memory/{factId}",
    summary: "Removes one fact",
    status: 204,
    async handle(request) {
      const found = (await factsOf(request)).find(({ id }) => id === request.params.factId);
      if (!found) return refuse("not_found", "There is no such fact.");
      await factsOf(request, { remove: found.id });
      // A fact's id is a hash of its words, which could be guessed, so the entry leaves it out.
      await addToAudit(request, "memory.forgotten", { user: userIn(request) });
    },
  });
}

function factsOf(request: ApiRequest, change?: FactChange): Promise<UserFact[]> {
  const { env, caller } = request;
  const id = userIn(request);
  const record = userRecordOf(id, isStaff(caller) && caller.id === id);
  return retrying(() => serviceOf(env, "user", record).facts(change));
}
