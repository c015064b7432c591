import type { Context, Hono } from "hono";
import type { z } from "zod";
import { parseShape } from "../config/shape.ts";
import type { Deployment } from "../durable/deployment.ts";
import { suggest } from "../expr/checker.ts";
import type { Env } from "../harness/run-context.ts";
import { type Caller, holdsAll, type Refusal, type Role } from "../task/access.ts";
import { isObject, type JsonObject } from "../util/json.ts";
import { type BodyText, readBody } from "./body.ts";
import { reject, unlessRefused } from "./errors.ts";
import type {} from "./hooks.ts";
import { redactAt } from "./redaction.ts";
import { type Places, Uploads } from "./uploads.ts";

export type Hosted = { Bindings: Env; Variables: { caller: Caller; deployment: Deployment } };
export type App = Hono<Hosted>;

/** A request that has passed its route's roles and schemas. */
export interface ApiRequest<Body = unknown, Query = unknown> {
  c: Context<Hosted>;
  env: Env;
  deployment: Deployment;
  caller: Caller;
  params: Record<string, string>;
  body: Body;
  /** The body as it was written. */
  source?: BodyText;
  uploads: Uploads;
  query: Query;
}

export type RequestHeader =
  "Idempotency-Key" | "If-Match" | "Last-Event-ID" | "traceparent" | "X-Chat-Id" | "X-Chat-Task";

export interface Route<Body, Query> {
  /** The method and the path, as in `POST /v1/tasks/{id}/cancel`. */
  on: `${"GET" | "POST" | "PUT" | "DELETE"} /${string}`;
  summary: string;
  /** The least role that may call it. The default is `user`. */
  role?: Role;
  /** The caller must also hold this permission, as the admin always does. */
  permission?: string;
  /** It needs no credential, though it is under `/v1`. */
  isOpen?: true;
  body?: z.ZodType<Body>;
  /** The body may also be YAML. */
  yaml?: true;
  /** Where the body may hold files, which do not count toward its usual limit. */
  files?: Places;
  /** Where the body holds what a user wrote, which `redactInput` masks. */
  usersWords?(body: JsonObject, caller: Caller): ReturnType<Places>;
  query?: z.ZodType<Query> & z.ZodObject;
  /** The headers that it reads, besides those that say who is calling. */
  headers?: RequestHeader[];
  /** It gives a list, so it refuses a query parameter that it does not know, which may be a mistyped filter. */
  isList?: true;
  status?: 101 | 200 | 201 | 202 | 204;
  answer?: z.ZodType;
  /** The route may answer with server-sent events. */
  streams?: true;
  handle(request: ApiRequest<Body, Query>): Promise<object | Refusal | undefined>;
}

const RANKS: Role[] = ["user", "staff", "admin"];

const declared = new WeakMap<App, Route<unknown, unknown>[]>();

/** The routes that have been declared on an app, in order. */
export const routesOf = (app: App): Route<unknown, unknown>[] => declared.get(app) ?? [];

/** Declares a route once, for the router, for validation and for the OpenAPI document. */
export function route<Body, Query>(app: App, spec: Route<Body, Query>): void {
  const [method = "", path = ""] = spec.on.split(" ");
  declared.set(app, [...routesOf(app), spec]);
  app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), (c) => {
    const uploads = new Uploads();
    return serve(c, spec, uploads).finally(() => uploads.release());
  });
}

async function serve<Body, Query>(
  c: Context<Hosted>,
  spec: Route<Body, Query>,
  uploads: Uploads,
): Promise<Response> {
  const { role = "user", status = 200 } = spec;
  const { caller, deployment } = c.var;
  if (!caller && !spec.isOpen && spec.on.includes(" /v1/"))
    throw new Error(`No credential was checked for ${spec.on}.`);
  const { value: written, source } = spec.body ? await readBody(c, spec, uploads) : {};
  // A body may take a minute to come, and `?wait` as long, so the caller is checked again after each.
  const requireUnrestricted = async (): Promise<unknown> =>
    caller && unlessRefused(await deployment.refuse(caller, c.env));
  if (spec.body) await requireUnrestricted();
  if (caller && RANKS.indexOf(caller.role) < RANKS.indexOf(role)) {
    reject("forbidden", `Only ${role === "admin" ? "the admin" : "staff"} may do this.`);
  }
  if (spec.permission && !holdsAll(caller.permissions, [spec.permission]))
    reject("forbidden", `This needs the permission ${spec.permission}.`);
  if (spec.usersWords && isObject(written)) {
    const { redactInput } = (await deployment.current(c.env)).config;
    if (redactInput.length > 0) redactAt(spec.usersWords(written, caller), uploads, redactInput);
  }
  if (spec.isList) requireKnown(Object.keys(c.req.query()), spec.query);
  const query = validated(spec.query, c.req.query(), "query");
  const body = validated(spec.body, written, "body");
  const given = { params: c.req.param(), body, source, uploads, query };
  const result = unlessRefused(await spec.handle({ c, env: c.env, deployment, caller, ...given }));
  if (c.req.query("wait")) await requireUnrestricted();
  if (result instanceof Response) return result;
  return status === 204 || status === 101 ? c.body(null, status) : c.json(result, status);
}

/** A name that begins with `_` is let through, since clients add such a one to get past caches. */
function requireKnown(names: string[], schema: z.ZodObject | undefined): void {
  const known = Object.keys(schema?.shape ?? {});
  const adviceFor = (name: string): string =>
    known.length > 0 ? suggest(name, known) : " This route takes none.";
  const issues = names
    .filter((name) => !name.startsWith("_") && !known.includes(name))
    .map((name) => ({ path: name, message: `unknown parameter.${adviceFor(name)}` }));
  if (issues.length > 0) rejectIssues("The query is not valid.", issues);
}

function validated<T>(schema: z.ZodType<T> | undefined, value: unknown, what: string): T {
  const result = schema ? parseShape(schema, value) : { value: undefined as T };
  if ("value" in result) return result.value;
  if (value === undefined) reject("invalid", `The request needs a ${what}.`);
  return rejectIssues(`The ${what} is not valid.`, result.issues);
}

export function rejectIssues(lead: string, issues: NonNullable<Refusal["error"]["issues"]>): never {
  const first = issues
    .slice(0, 3)
    .map(({ path, message }) => (path ? `${path}: ${message}` : message));
  const more = issues.length > first.length ? `; and ${issues.length - first.length} more` : "";
  return reject("invalid", `${lead} ${first.join("; ")}${more}`, issues);
}

/** Who asks, and of which deployment. A channel has this much, though no route has served it. */
export type Requester = Pick<ApiRequest, "env" | "caller" | "deployment">;
