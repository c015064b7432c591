// This file and its generator are loaded at the first request for the document.

import {
  OpenAPIRegistry,
  OpenApiGeneratorV31,
  type RouteConfig,
} from "@asteasolutions/zod-to-openapi";
import { z } from "zod";
import type { Route } from "./api.ts";
import { errorSchema } from "./errors.ts";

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

function describe(spec: Route<unknown, unknown>): RouteConfig {
  const [method = "", path = ""] = spec.on.split(" ");
  const json = (schema: z.ZodType) => ({ "application/json": { schema } });
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()]);
  const isOpen = spec.isOpen || !path.startsWith("/v1");
  return {
    method: method.toLowerCase() as "get",
    path,
    summary: spec.summary,
    description: isOpen
      ? undefined
      : `Least role: ${spec.role ?? "user"}${spec.permission ? `, with ${spec.permission}` : ""}.`,
    security: isOpen ? [] : [{ bearer: [] }],
    request: {
      params: z.object(Object.fromEntries(names)),
      query: spec.query,
      body: spec.body && {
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
