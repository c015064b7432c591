import { createTwoFilesPatch } from "diff";
import { stringify } from "yaml";
import { z } from "zod";
import type { Document } from "../../config/document.ts";
import { locate, unreadable } from "../../config/locate.ts";
import { parseYaml } from "../../config/read.ts";
import { retrying, tenantOf } from "../../durable/stubs.ts";
import type { Issue } from "../../expr/checker.ts";
import { jsonObject } from "../../expr/schema.ts";
import { linesOf } from "../../tenant/versions.ts";
import type { Json } from "../../util/json.ts";
import { type ApiRequest, type App, rejectIssues, route } from "../api.ts";
import { unlessRefused } from "../errors.ts";

const versionSchema = z.object({ version: z.string() });
const issueSchema = z.object({ path: z.string(), message: z.string() });
const locatedSchema = issueSchema.extend({ line: z.int(), column: z.int() });
const changeSchema = versionSchema.extend({ warnings: z.array(issueSchema).optional() });
const documentSchema = versionSchema.extend({ config: jsonObject });
const yamlQuery = z.object({
  yaml: z.stringbool().optional().describe("Adds `yaml`: the text as it was written."),
});

/** A diff costs the square of its size, so past this many changed lines there is none. */
const MOST_CHANGED_LINES = 5000;

export function configRoutes(app: App): void {
  for (const path of ["/v1/config", "/v1/config/versions/{version}"] as const) {
    route(app, {
      on: `GET ${path}`,
      summary:
        path === "/v1/config"
          ? "Gets the current config"
          : 'Gets one version of the config. The version "deployed" is the last deployed file',
      role: "staff",
      query: yamlQuery,
      answer: documentSchema.extend({ yaml: z.string().optional() }),
      async handle(request) {
        const found = await find(request, request.params.version);
        request.c.header("etag", `"${found.version}"`);
        const yaml = request.query.yaml ? (found.source ?? yamlOf(found)) : undefined;
        return { version: found.version, config: JSON.parse(found.text), yaml };
      },
    });
  }

  route(app, {
    on: "PUT /v1/config",
    summary: "Replaces the config. With If-Match, only if that version is current",
    headers: ["If-Match"],
    role: "admin",
    body: jsonObject,
    yaml: true,
    answer: changeSchema,
    handle(request) {
      const { body, source } = request;
      const document = {
        text: JSON.stringify(body),
        source: source?.isYaml ? source.text : undefined,
      };
      return put(request, document, source?.text);
    },
  });

  route(app, {
    on: "POST /v1/config/check",
    summary: "Finds the issues in a config's text, each with its line and column. Changes nothing",
    role: "staff",
    body: z.strictObject({ yaml: z.string() }),
    answer: z.object({
      issues: z.array(locatedSchema),
      warnings: z.array(locatedSchema).describe("Likely mistakes, which refuse nothing."),
      tools: z.array(z.string()).describe("All that could be called under it."),
      agents: z.array(z.string()).describe("Its agents and graphs."),
    }),
    async handle({ deployment, body: { yaml } }) {
      const read = parseYaml(yaml);
      if (!read.ok)
        return { issues: [unreadable(read.message)], warnings: [], tools: [], agents: [] };
      const { config, issues, warnings } = deployment.configs.build(read.value ?? {}, yaml);
      return {
        issues: locate(yaml, issues),
        warnings: locate(yaml, warnings),
        tools: Object.keys(config.catalog),
        agents: Object.keys({ ...config.agents, ...config.graphs }),
      };
    },
  });

  route(app, {
    on: "GET /v1/config/versions",
    summary: "Lists the config's versions, newest first",
    isList: true,
    role: "staff",
    query: z.object({
      limit: z.coerce.number().int().min(1).max(200).default(100),
      before: z.string().optional(),
    }),
    answer: z.object({
      versions: z.array(
        versionSchema.extend({
          by: z.string(),
          at: z.iso.datetime(),
          restores: z.string().optional(),
          overrode: z
            .array(z.string())
            .optional()
            .describe("The paths of the live changes that a deploy replaced."),
        }),
      ),
    }),
    handle: async ({ env, query }) => ({
      versions: await retrying(() => tenantOf(env).listConfigs(query.limit, query.before)),
    }),
  });

  route(app, {
    on: "GET /v1/config/diff",
    summary: "Compares two versions. The defaults are the current one, and the one before `to`",
    role: "staff",
    query: z.object({ from: z.string().optional(), to: z.string().optional() }),
    answer: z.object({
      from: z.string(),
      to: z.string(),
      diff: z.string().describe("Unified, of YAML."),
    }),
    async handle(request) {
      const to = await find(request, request.query.to);
      const from = await (request.query.from
        ? find(request, request.query.from)
        : find(request, to.version, 1));
      const options = { maxEditLength: MOST_CHANGED_LINES };
      const diff = createTwoFilesPatch(
        from.version,
        to.version,
        ...comparable(from, to),
        undefined,
        undefined,
        options,
      );
      return {
        from: from.version,
        to: to.version,
        diff: diff ?? `Over ${MOST_CHANGED_LINES} lines differ.`,
      };
    },
  });

  route(app, {
    on: "POST /v1/config/rollback",
    summary: "Makes an earlier version current again, as a new one. The default is the one before",
    headers: ["If-Match"],
    role: "admin",
    body: versionSchema.partial().strict().prefault({}),
    answer: changeSchema,
    async handle(request) {
      const { version } = request.body;
      const earlier = await find(request, version, version ? 0 : 1);
      return put(request, earlier, earlier.source, earlier.version);
    },
  });
}

const find = async (
  { env }: ApiRequest,
  version?: string,
  back?: number,
): Promise<Document & { version: string }> =>
  unlessRefused(await retrying(() => tenantOf(env).findConfig(version, back)));

const yamlOf = ({ text }: Document): string => stringify(JSON.parse(text), { lineWidth: 0 });

/**
 * Two versions as they were written. If one was JSON, both are printed in one style, which keeps the
 * diff to real changes, unless the writing is all that differs.
 */
function comparable(from: Document, to: Document): [string, string] {
  const isAsWritten = (from.source && to.source) || from.text === to.text;
  const textOf = (each: Document): string =>
    isAsWritten && each.source ? linesOf(each.source) : yamlOf(each);
  return [textOf(from), textOf(to)];
}

/**
 * Checks a document and makes it current. A rollback is checked too, as the code may have changed.
 */
async function put(
  request: ApiRequest,
  document: Document,
  written: string | undefined,
  restores?: string,
): Promise<z.infer<typeof changeSchema>> {
  const { c, env, deployment, caller } = request;
  const warnings = requireValid(request, JSON.parse(document.text), written);
  const tag = c.req.header("if-match")?.replace(/^W\/|"/g, "");
  const change = { by: caller.id, expected: tag === "*" ? undefined : tag };
  const pinned = unlessRefused(await tenantOf(env).putConfig(document, change, restores));
  deployment.learn(pinned);
  c.header("etag", `"${pinned.version}"`);
  return { version: pinned.version, warnings: warnings.length > 0 ? warnings : undefined };
}

/** Returns the warnings of a config that has no issue. */
export function requireValid({ deployment }: ApiRequest, config: Json, source?: string): Issue[] {
  const { issues, warnings } = deployment.configs.build(config, source);
  return issues.length > 0 ? rejectIssues("The config is not valid.", issues) : warnings;
}
