import pLimit from "p-limit";
import { z } from "zod";
import { cautionsFor } from "../../config/launch.ts";
import type { Config } from "../../config/schema.ts";
import { upgradeStepsFor } from "../../config/upgrade-steps.ts";
import { clock } from "../../durable/platform.ts";
import { retrying, serviceOf, tenantOf } from "../../durable/stubs.ts";
import type { Issue } from "../../expr/checker.ts";
import type { ToolOffer } from "../../harness/model/prompt.ts";
import { modelsBehind } from "../../harness/model/route.ts";
import type { Fetch } from "../../harness/run-context.ts";
import { signingFor } from "../../harness/signing.ts";
import { secretNamesIn } from "../../harness/user-secrets.ts";
import { impliedToolsOf } from "../../loop/hooks.ts";
import type { Feature } from "../../run/feature.ts";
import type { Host } from "../../task/host.ts";
import { DEPLOYED } from "../../tenant/versions.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { type App, route } from "../api.ts";
import { cautionsOfTenant } from "../doctor/ceilings.ts";
import type { Listings } from "../doctor/offers.ts";
import { offersOf } from "../doctor/offers.ts";
import type { Probing } from "../doctor/probes.ts";
import { findingSchema, probeEmbedding, probeModel, probeServer } from "../doctor/probes.ts";

export function doctorRoutes(app: App): void {
  route(app, {
    on: "POST /v1/doctor",
    summary: "Tries each model, MCP server and channel of the current config, and calls no tool",
    role: "admin",
    body: z
      .strictObject({
        timeoutSeconds: z.number().positive().max(120).default(10).describe("Of silence."),
      })
      .prefault({}),
    answer: z.object({
      ok: z.boolean(),
      findings: z.array(findingSchema),
      cautions: z
        .array(z.object({ setting: z.string(), message: z.string() }))
        .describe("What to think about before launch."),
      warnings: z
        .array(z.object({ path: z.string(), message: z.string() }))
        .describe(
          "Likely mistakes in the config, and what would be an issue if it were saved now.",
        ),
      upgradeSteps: z
        .array(
          z.object({
            release: z.int(),
            heading: z.string(),
            settings: z.array(z.string()),
            message: z.string(),
          }),
        )
        .describe(
          "The steps in CHANGELOG.md that this config needs, if it is from an earlier release.",
        ),
    }),

    async handle({ env, deployment, caller, body }) {
      const { config, pinned } = await deployment.current(env);
      const written: Json = JSON.parse(pinned.text);
      const { issues, warnings } = deployment.configs.build(written);
      const file = await retrying(() => tenantOf(env).findConfig(DEPLOYED));
      const deployed: Json | undefined = "text" in file ? JSON.parse(file.text) : undefined;
      const send = deployment.fetchWith(env);
      const fetch: Fetch = (url, init) => send(url, { ...init, redirect: "manual" });
      const user = { id: caller.id, claims: {}, permissions: config.permissions };
      const scope = { user, task: { id: "doctor" }, now: new Date() };
      const probing: Probing = { context: { config, scope }, io: { fetch, clock, env }, ...body };

      const embedders = [
        ...Object.values(config.agents).flatMap(({ context }) => context.embedding ?? []),
        ...deployment.features.flatMap((feature) => feature.embeddingModelsOf?.(config) ?? []),
      ].flatMap((model) => modelsBehind(model, config));
      // A server that needs a user's own secret cannot be tried without a user.
      const servers = Object.entries(config.mcp).filter(
        ([, { headers }]) => secretNamesIn(headers).length === 0,
      );
      // Probes beyond this many would queue for a connection, and could time out while they waited.
      const limit = pLimit(LIMITS.concurrentCalls);
      // Servers go first, because models are offered the tools as those describe them.
      const listings: Listings = new Map();
      const ofServers = await limit.map(servers, async ([name, server]) => {
        const service: Host["service"] = (kind, id) => serviceOf(env, kind, id);
        const signing = await signingFor(
          server.headers,
          { config, features: deployment.features },
          { service, clock },
        );
        return probeServer(name, server, probing, signing, listings);
      });
      const ofModels = await limit.map(Object.entries(config.models), ([name, model]) =>
        embedders.includes(name)
          ? probeEmbedding(name, model, probing)
          : probeModel(name, model, probing, offersTo(name, config, deployment.features, listings)),
      );
      const ofFeatures = await limit.map(
        deployment.features,
        async ({ probe }) => (await probe?.(config, env, deployment, body.timeoutSeconds)) ?? [],
      );
      const findings = [...ofModels, ...ofServers, ...ofFeatures].flat();
      return {
        ok: findings.every((finding) => finding.ok),
        findings,
        cautions: [
          ...cautionsFor(config, String(env.TROIKA_ADMIN_KEY), deployment.features),
          ...cautionsOfTenant(await retrying(() => tenantOf(env).usage())),
        ],
        warnings: [...issues.map(asWarning), ...warnings],
        upgradeSteps: upgradeStepsFor({ config, written, deployed }, deployment.features),
      };
    },
  });
}

/** The tools of each agent that has some, and may reach this model. It is absent for a model that only judges, and so calls none. */
function offersTo(
  model: string,
  config: Config,
  features: readonly Feature[],
  listings: Listings,
): Record<string, ToolOffer[]> | undefined {
  const reaches = (name: string): boolean => modelsBehind(name, config).includes(model);
  const agents = Object.entries(config.agents).filter(([, agent]) => reaches(agent.model));
  const isJudge = features.some(({ modelsOf }) => modelsOf?.(config).some(reaches));
  if (isJudge && agents.length === 0) return undefined;
  const offers: Record<string, ToolOffer[]> = {};
  for (const [name, agent] of agents) {
    const tools = offersOf([...agent.tools, ...impliedToolsOf(agent, features)], config, listings);
    if (tools.length > 0) offers[name] = tools;
  }
  return offers;
}

/** A stored config stays in force, though a later release or new code may find fault with it. */
const asWarning = ({ path, message }: Issue): Issue => ({
  path,
  message: `${message} (The config stays in force, but cannot be saved again until this is mended.)`,
});
