import { z } from "zod";
import { retrying, serviceOf, tenantOf } from "../../durable/stubs.ts";
import { suggest } from "../../expr/checker.ts";
import { type ApiRequest, type App, route } from "../../http/api.ts";
import { addToAudit } from "../../http/audit.ts";
import { reject, unlessRefused } from "../../http/errors.ts";
import { holdsAll } from "../../task/access.ts";
import { required } from "../../util/assert.ts";
import { documentSchema, listedSchema, syncResultSchema, syncSchema } from "./document.ts";
import type { KnowledgeBase } from "./knowledge-base.ts";
import { missesIn } from "./misses.ts";
import { LONGEST_QUERY } from "./tool.ts";

const limitSchema = z.coerce.number().int().min(1).max(1000).default(100);

const WRITE = "knowledge:write";

/** The routes for what is in the knowledge bases. Staff read them, and need a permission to change them. */
export function knowledgeRoutes(app: App): void {
  route(app, {
    on: "GET /v1/knowledge",
    summary: "Lists the config's knowledge bases",
    isList: true,
    role: "staff",
    answer: z.object({
      knowledge: z.array(
        z.object({ name: z.string(), description: z.string(), embedding: z.string().optional() }),
      ),
      mayWrite: z.boolean().describe("Whether the caller may change their documents."),
    }),
    async handle({ env, deployment, caller }) {
      const bases = Object.entries((await deployment.current(env)).config.knowledge);
      return {
        knowledge: bases.map(([name, { description, embedding }]) => ({
          name,
          description,
          embedding,
        })),
        mayWrite: holdsAll(caller.permissions, [WRITE]),
      };
    },
  });

  route(app, {
    on: "POST /v1/knowledge/{name}/documents",
    summary: "Adds or replaces documents: all of them, or none",
    role: "staff",
    permission: WRITE,
    body: z.strictObject({ documents: z.array(documentSchema) }),
    answer: z.object({ passages: z.int().describe("How many the knowledge base now holds.") }),
    async handle(request) {
      const { documents } = request.body;
      const held = unlessRefused(await withBase(request, (base) => base.put(documents)));
      await auditChange(
        request,
        "saved",
        documents.map(({ id }) => id),
      );
      return held;
    },
  });

  route(app, {
    on: "POST /v1/knowledge/{name}/sync",
    summary:
      "Saves and removes documents for their sources, except those that somebody has changed",
    role: "staff",
    permission: WRITE,
    body: syncSchema,
    answer: syncResultSchema,
    async handle(request) {
      const result = unlessRefused(await withBase(request, (base) => base.sync(request.body)));
      await auditChange(request, "saved", result.saved);
      await auditChange(request, "removed", result.removed);
      return result;
    },
  });

  route(app, {
    on: "GET /v1/knowledge/{name}/documents",
    summary: "Lists documents, in the order of their ids",
    isList: true,
    role: "staff",
    query: z.object({ limit: limitSchema, cursor: z.string().optional() }),
    answer: z.object({
      documents: z.array(listedSchema),
      cursor: z.string().nullable(),
      passages: z.int(),
      pending: z.int().describe("How many passages are yet to be embedded."),
      embeddingError: z.string().optional().describe("Why embedding last failed, while it does."),
    }),
    handle: (request) => withBase(request, (base) => base.list(request.query)),
  });

  route(app, {
    on: "GET /v1/knowledge/{name}/documents/{id}",
    summary: "Gets a document, with its text",
    role: "staff",
    answer: listedSchema.extend({ text: z.string(), format: documentSchema.shape.format }),
    handle: (request) =>
      withBase(request, (base) => base.get(required(request.params.id, "the document's id"))),
  });

  route(app, {
    on: "GET /v1/knowledge/{name}/documents/{id}/passages",
    summary: "Gets a document's passages, as an agent reads them",
    role: "staff",
    answer: z.object({ passages: z.array(z.string()) }),
    handle: (request) =>
      withBase(request, (base) => base.passages(required(request.params.id, "the document's id"))),
  });

  route(app, {
    on: "DELETE /v1/knowledge/{name}/documents/{id}",
    summary: "Removes a document",
    role: "staff",
    permission: WRITE,
    status: 204,
    async handle(request) {
      const { id = "" } = request.params;
      unlessRefused(await withBase(request, (base) => base.remove(id)));
      await auditChange(request, "removed", [id]);
    },
  });

  route(app, {
    on: "POST /v1/knowledge/{name}/search",
    summary: "Finds the passages that best match a query, as an agent would",
    role: "staff",
    body: z.strictObject({
      query: z.string().max(LONGEST_QUERY),
      limit: z.int().min(1).max(50).default(5),
    }),
    answer: z.object({
      results: z.array(
        z.object({
          document: z.string(),
          title: z.string(),
          url: z.string().optional(),
          text: z.string(),
        }),
      ),
    }),
    async handle(request) {
      const { query, limit } = request.body;
      return { results: await withBase(request, (base) => base.search(query, limit)) };
    },
  });

  route(app, {
    on: "GET /v1/knowledge/{name}/misses",
    summary: "Lists the searches after which nothing was cited, grouped, the most frequent first",
    isList: true,
    role: "staff",
    query: z.object({ limit: limitSchema }),
    answer: z.object({
      misses: z.array(
        z.object({
          id: z.string(),
          query: z.string().describe("The latest of the group, whose task and time follow."),
          taskId: z.string(),
          at: z.iso.datetime(),
          count: z.int().describe("How many tasks made such a search."),
        }),
      ),
    }),
    async handle(request) {
      const name = await baseNameIn(request);
      return {
        misses: await retrying(() =>
          missesIn(tenantOf(request.env)).list(name, request.query.limit),
        ),
      };
    },
  });

  route(app, {
    on: "DELETE /v1/knowledge/{name}/misses/{id}",
    summary: "Dismisses a group of searches, until an agent makes such a search again",
    role: "staff",
    permission: WRITE,
    status: 204,
    async handle(request) {
      const name = await baseNameIn(request);
      const id = required(request.params.id, "the group's id");
      await retrying(() => missesIn(tenantOf(request.env)).dismiss(name, id));
    },
  });
}

/** An entry names a document only if it is the only one, since a sync may send thousands. */
async function auditChange(
  request: ApiRequest,
  change: "saved" | "removed",
  ids: string[],
): Promise<void> {
  if (ids.length === 0) return;
  const document = ids.length === 1 ? ids[0] : undefined;
  await addToAudit(request, "knowledge.changed", { base: request.params.name, change, document });
}

async function baseNameIn({ env, deployment, params: { name = "" } }: ApiRequest): Promise<string> {
  const names = Object.keys((await deployment.current(env)).config.knowledge);
  if (!names.includes(name))
    reject("not_found", `There is no knowledge base "${name}".${suggest(name, names)}`);
  return name;
}

async function withBase<T>(
  request: ApiRequest,
  use: (base: KnowledgeBase) => Promise<T>,
): Promise<T> {
  const name = await baseNameIn(request);
  return retrying(() => use(serviceOf(request.env, "knowledge", name)));
}
