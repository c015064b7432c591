import { z } from "zod";
import { retrying, tenantOf } from "../../durable/stubs.ts";
import { jsonObject } from "../../run/schema.ts";
import { type App, rejectIssues, route } from "../api.ts";

export function configRoutes(app: App): void {
  route(app, {
    on: "GET /v1/config",
    summary: "Gets the current config, as it was written",
    role: "staff",
    answer: z.object({ version: z.string(), config: jsonObject }),
    async handle({ env }) {
      const { version, text } = await retrying(() => tenantOf(env).currentConfig());
      return { version, config: JSON.parse(text) };
    },
  });

  route(app, {
    on: "PUT /v1/config",
    summary: "Replaces the config",
    role: "admin",
    body: jsonObject,
    yaml: true,
    answer: z.object({ version: z.string() }),
    async handle({ env, deployment, caller, body }) {
      const { issues } = deployment.configs.build(body);
      if (issues.length > 0) rejectIssues("The config is not valid.", issues);
      const pinned = await tenantOf(env).putConfig(JSON.stringify(body), caller.id);
      deployment.learn(pinned);
      return { version: pinned.version };
    },
  });
}
