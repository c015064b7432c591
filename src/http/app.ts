import { z } from "zod";
import { missingBinding } from "../config/extensions.ts";
import type { Deployment } from "../durable/deployment.ts";
import { jurisdictionProblem, locationProblem } from "../durable/location.ts";
import { BINDINGS } from "../durable/stubs.ts";
import type { Env } from "../harness/run-context.ts";
import { refuse } from "../task/access.ts";
import { type App, route, routesOf } from "./api.ts";
import { callerOf } from "./auth.ts";
import { agUiRoutes } from "./chat/ag-ui.ts";
import { aiSdkRoutes } from "./chat/ai-sdk.ts";
import { openAiErrors, openAiRoutes } from "./chat/openai.ts";
import { allowOrigins } from "./cors.ts";
import { answerError, Refused, reject } from "./errors.ts";
import { baseUrlOf, mountableApp, prefixOf, useOnOwnRoutes } from "./mount.ts";
import { accessRoutes } from "./routes/access.ts";
import { agentRoutes } from "./routes/agents.ts";
import { backupRoutes } from "./routes/backups.ts";
import { configRoutes } from "./routes/config.ts";
import { consoleRoutes } from "./routes/console.ts";
import { deskRoutes } from "./routes/desk.ts";
import { doctorRoutes } from "./routes/doctor.ts";
import { fileRoutes } from "./routes/files.ts";
import { journalRoutes } from "./routes/journal.ts";
import { operationRoutes } from "./routes/operations.ts";
import { scheduleRoutes } from "./routes/schedules.ts";
import { socketRoutes } from "./routes/sockets.ts";
import { taskRoutes } from "./routes/tasks.ts";
import { userRoutes } from "./routes/users.ts";
import { renewalRoutes, visitorRoutes } from "./routes/visitors.ts";
import { widgetRoutes } from "./routes/widget.ts";

const ROUTES = [
  taskRoutes,
  journalRoutes,
  socketRoutes,
  deskRoutes,
  fileRoutes,
  agentRoutes,
  configRoutes,
  operationRoutes,
  accessRoutes,
  renewalRoutes,
  doctorRoutes,
  openAiRoutes,
  aiSdkRoutes,
  agUiRoutes,
  consoleRoutes,
  widgetRoutes,
  userRoutes,
  scheduleRoutes,
  backupRoutes,
];

/** Every route is under one of these. */
const OWN_PATHS = [
  "/v1/*",
  "/callbacks/*",
  "/console/*",
  "/health",
  "/openapi.json",
  "/widget.js",
  "/widget-markdown.js",
];

export function appOf(deployment: Deployment): App {
  const app = mountableApp();
  app.onError(answerError);
  app.notFound((c) => answerError(new Refused(refuse("not_found", "There is no such route.")), c));

  openAiErrors(app);
  for (const path of OWN_PATHS) {
    useOnOwnRoutes(app, path, async (c, next) => {
      c.set("deployment", deployment);
      requireSetUp(deployment, c.env);
      await deployment.beginServing(baseUrlOf(c), c.env);
      await next();
    });
  }
  useOnOwnRoutes(app, "/v1/*", allowOrigins);
  // These routes need no credential, so they come before the check for one.
  visitorRoutes(app);
  for (const feature of deployment.features) feature.openRoutes?.(app);
  useOnOwnRoutes(app, "/v1/*", async (c, next) => {
    c.set("caller", await callerOf(c));
    await next();
  });

  route(app, {
    on: "GET /health",
    summary: "Says that the Worker is up",
    answer: z.object({ ok: z.boolean() }),
    handle: async () => ({ ok: true }),
  });
  for (const add of ROUTES) add(app);
  for (const feature of deployment.features) feature.routes?.(app);
  app.get("/openapi.json", async (c) => {
    const { openApiDocument } = await import("./openapi.ts");
    return c.json(openApiDocument(routesOf(app), prefixOf(c)));
  });
  return app;
}

export type EmailHandler = (message: ForwardableEmailMessage, env: object) => Promise<void>;

/** If the handler throws, the sender's server tries again later. */
export const emailHandlerOf =
  (deployment: Deployment): EmailHandler =>
  async (message, given) => {
    const env = given as Env;
    requireSetUp(deployment, env);
    await deployment.beginServing("", env);
    for (const feature of deployment.features) await feature.email?.(message, env, deployment);
  };

function requireSetUp({ configs, bundled }: Deployment, env: Env): void {
  if (!bundled.ok) reject("unavailable", bundled.message);
  const own = Object.values(BINDINGS).find((name) => !env[name]);
  if (own)
    reject("unavailable", `The Durable Object binding ${own} is missing from wrangler.toml.`);
  const misplaced = locationProblem(env.TROIKA_LOCATION);
  if (misplaced) reject("unavailable", `TROIKA_LOCATION: ${misplaced}`);
  const unknown = jurisdictionProblem(env.TROIKA_JURISDICTION);
  if (unknown) reject("unavailable", `TROIKA_JURISDICTION: ${unknown}`);
  const missing = missingBinding(configs.extensions, env);
  if (missing) reject("unavailable", missing);
}
