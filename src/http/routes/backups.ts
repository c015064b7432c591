// The routes that `troika backup` and `troika restore` use. Each request moves one piece of one object.

import { z } from "zod";
import { hostNamed, retrying, serviceOf, TENANT, taskOf, tenantOf } from "../../durable/stubs.ts";
import { isAdminKey, isRefusal } from "../../task/access.ts";
import type { Stored } from "../../tenant/directory.ts";
import { storesOfServices } from "../../tenant/services.ts";
import { chunkSchema } from "../../util/dump.ts";
import type { ApiRequest, App } from "../api.ts";
import { route } from "../api.ts";
import { reject, unlessRefused } from "../errors.ts";

/** A chunk is about a mebibyte and one more row, of which JSON may make six times as much. */
const MOST_CHUNK_BYTES = 16 * 2 ** 20;

const backupIdSchema = z.strictObject({ deployment: z.string(), at: z.iso.datetime() });
const objectSchema = z.object({
  kind: z.enum(["tenant", "tasks", "services"]),
  name: z.string().default("").describe("A task's id, or a service's name."),
});

export function backupRoutes(app: App): void {
  route(app, {
    on: "POST /v1/backups",
    summary: "Notes that a backup begins, and says whose it is and when",
    role: "admin",
    answer: backupIdSchema,
    handle: ({ env, caller }) => retrying(() => tenantOf(env).beginBackup(caller.id)),
  });

  route(app, {
    on: "GET /v1/backups/objects",
    summary: "Lists the objects to back up. An empty page is the last",
    isList: true,
    role: "admin",
    query: z.object({
      kind: z.enum(["tasks", "services"]),
      after: z.string().default("").describe("The last name of the page before."),
    }),
    answer: z.object({
      objects: z.array(z.object({ name: z.string(), stamp: z.string().optional() })),
    }),
    async handle(request) {
      const {
        env,
        query: { kind, after },
      } = request;
      return {
        objects: await (kind === "tasks"
          ? retrying(() => tenantOf(env).storedTasks(after))
          : storedServices(request, after)),
      };
    },
  });

  route(app, {
    on: "GET /v1/backups/chunk",
    summary: "Gets a piece of an object. chunk is null if the object is gone",
    role: "admin",
    query: objectSchema.extend({ cursor: z.string().optional() }),
    answer: z.object({
      chunk: chunkSchema.nullable(),
      cursor: z.string().optional(),
      changes: z.number().optional(),
    }),
    async handle(request) {
      const {
        env,
        query: { kind, cursor },
      } = request;
      const name = nameIn(request);
      const page = await retrying(() =>
        kind === "tasks" ? taskOf(env, name).dump(cursor) : hostNamed(env, name).dump(name, cursor),
      );
      return isRefusal(page) ? { chunk: null } : page;
    },
  });

  route(app, {
    on: "GET /v1/restore",
    summary: "Says whether a backup is being loaded, or the deployment is in recovery",
    role: "staff",
    answer: z.object({
      state: z.enum(["none", "loading", "recovering"]),
      backupAt: z.iso.datetime().optional(),
    }),
    handle: ({ env }) => retrying(() => tenantOf(env).restoreState()),
  });

  route(app, {
    on: "POST /v1/restore",
    summary:
      "Begins to load a backup into a deployment that has no tasks. Until it is complete, only the admin key is served",
    role: "admin",
    body: backupIdSchema,
    status: 204,
    async handle({ env, deployment, caller, body }) {
      if (!isAdminKey(caller)) reject("forbidden", "A restore needs the admin key.");
      unlessRefused(await retrying(() => tenantOf(env).beginRestore(body)));
      await deployment.refresh(env);
      return undefined;
    },
  });

  route(app, {
    on: "PUT /v1/restore/chunk",
    summary: "Loads a piece of an object, which is the body. The Tenant must come first",
    role: "admin",
    query: objectSchema,
    status: 204,
    async handle(request) {
      const {
        c,
        env,
        query: { kind },
      } = request;
      const name = nameIn(request);
      if (!(Number(c.req.header("content-length") ?? 0) <= MOST_CHUNK_BYTES))
        reject("too_large", "A chunk may have 16 MiB.");
      const chunk = chunkSchema.safeParse(await c.req.json().catch(() => undefined)).data;
      if (!chunk) reject("invalid", "The body is not a chunk of a backup.");
      const isAdmitted = await retrying(() =>
        tenantOf(env).admitToRestore(kind === "tasks" ? name : undefined),
      );
      if (!isAdmitted) reject("conflict", "No restore has been begun.");
      await retrying(() =>
        kind === "tasks"
          ? taskOf(env, name).restore(chunk)
          : hostNamed(env, name).restore(name, chunk),
      );
      return undefined;
    },
  });

  route(app, {
    on: "POST /v1/restore/complete",
    summary: "Says that all of the backup has been loaded. The deployment is then in recovery",
    role: "admin",
    status: 204,
    async handle({ env, deployment, caller }) {
      await retrying(() => tenantOf(env).completeRestore(caller.id));
      await deployment.refresh(env);
      return undefined;
    },
  });

  route(app, {
    on: "POST /v1/restore/finish",
    summary: "Ends the recovery. Open asks stay open",
    role: "admin",
    answer: z.object({ wasInRecovery: z.boolean() }),
    async handle({ env, deployment, caller }) {
      if ((await retrying(() => tenantOf(env).restoreState())).state === "loading")
        reject("conflict", "The restore was interrupted. Run it again first.");
      const wasInRecovery = await retrying(() => tenantOf(env).finishRecovery(caller.id));
      await deployment.refresh(env);
      return { wasInRecovery };
    },
  });
}

/** The name of the object that a request means. */
function nameIn({
  deployment,
  query: { kind, name },
}: ApiRequest<unknown, z.infer<typeof objectSchema>>): string {
  if (kind === "tenant") return TENANT;
  const isKnown =
    kind === "tasks"
      ? /^[\da-f]{32}$/.test(name)
      : Object.hasOwn(storesOfServices(deployment.features), name.slice(0, name.indexOf(" ")));
  return isKnown ? name : reject("invalid", "There is no such object.");
}

/** The services with fixed names are merged into the pages of those that the directory lists. */
async function storedServices({ env, deployment }: ApiRequest, after: string): Promise<Stored[]> {
  const { config } = await deployment.current(env);
  const listed = await retrying(() => serviceOf(env, "directory").list(after));
  const until = listed.at(-1)?.name;
  const fixed = Object.entries(storesOfServices(deployment.features))
    .flatMap(([kind, { ids }]) => (ids?.(config) ?? []).map((id) => ({ name: `${kind} ${id}` })))
    .filter(({ name }) => name > after && (until === undefined || name < until));
  return [...fixed, ...listed].sort((a, b) => (a.name < b.name ? -1 : 1));
}
