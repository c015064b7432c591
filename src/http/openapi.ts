// This file and its generator are loaded at the first request for the document.

import {
  OpenAPIRegistry,
  OpenApiGeneratorV31,
  type RouteConfig,
} from "@asteasolutions/zod-to-openapi";
import { z } from "zod";
import type { RequestHeader, Route } from "./api.ts";
import { errorSchema } from "./errors.ts";

const HEADERS: Record<RequestHeader | "Troika-User", string> = {
  "Troika-User": "The id of the user for whom staff or the admin act.",
  "Idempotency-Key": "Makes the request safe to send again.",
  "If-Match": "The version of the config that must still be current.",
  "Last-Event-ID": "The event after which a stream resumes.",
  traceparent: "The W3C trace that the task continues.",
  "X-Chat-Id": "Names the chat. Without it, each request is a new task.",
  "X-Chat-Task": "Marks a side call, such as one for a chat's title.",
};

export function openApiDocument(routes: Route<unknown, unknown>[], prefix: string): object {
  const registry = new OpenAPIRegistry();
  for (const spec of routes) registry.registerPath(describe(spec));
  registry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: "3.1.0",
    info: { title: "Troika", version: "1" },
    servers: prefix ? [{ url: prefix }] : undefined,
  });
}

/** Names an operation after its route, as `getTasksByIdEvents` for `GET /v1/tasks/{id}/events`. */
const operationIdOf = (method: string, path: string): string =>
  `${method.toLowerCase()}${path.replace(/^\/v1/, "").replaceAll("{", "by/")}`.replace(
    /\W+(\w?)/g,
    (_marks, letter: string) => letter.toUpperCase(),
  );

function describe(spec: Route<unknown, unknown>): RouteConfig {
  const [method = "", path = ""] = spec.on.split(" ");
  const json = (schema: z.ZodType) => ({ "application/json": { schema } });
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()]);
  const isOpen = spec.isOpen || !path.startsWith("/v1");
  // A request that acts for a user has that role, so the header is of no use where more is needed.
  const mayActForUser = !isOpen && (spec.role ?? "user") === "user";
  const headers = [...(mayActForUser ? ["Troika-User" as const] : []), ...(spec.headers ?? [])].map(
    (name) => [name, z.string().optional().describe(HEADERS[name])],
  );
  return {
    method: method.toLowerCase() as "get",
    path,
    operationId: operationIdOf(method, path),
    summary: spec.summary,
    description: isOpen
      ? undefined
      : `Least role: ${spec.role ?? "user"}${spec.permission ? `, with ${spec.permission}` : ""}.`,
    security: isOpen ? [] : [{ bearer: [] }],
    request: {
      params: z.object(Object.fromEntries(names)),
      query: spec.query,
      headers: z.object(Object.fromEntries(headers)),
      body: spec.body && {
        required: !spec.body.safeParse(undefined).success,
        content: {
          ...json(spec.body),
          ...(spec.yaml && { "application/yaml": { schema: spec.body } }),
        },
      },
    },
    responses: {
      [spec.status ?? 200]: {
        description: "Success.",
        content: {
          ...(spec.answer && json(spec.answer)),
          ...(spec.streams && { "text/event-stream": { schema: z.string() } }),
        },
      },
      default: { description: "An error.", content: json(errorSchema) },
    },
  };
}
