import { suggest } from "../../src/expr/checker.ts";
import { offeredName } from "../../src/harness/tool/mcp.ts";
import { type JsonObject, mapValues } from "../../src/util/json.ts";
import type { Client } from "../client.ts";
import { InvalidFile, readYaml } from "../files.ts";
import { fail, orFail } from "../output.ts";
import type { Case } from "./cases.ts";

/** One of the configs that are compared. */
export interface Variant {
  name: string;
  config: JsonObject;
}

type Section = Record<string, JsonObject>;

export const LIVE = "live";

/** Each config, with each of the models in the place of every agent's own. */
export async function variantsOf(
  client: Client,
  files = [LIVE],
  models?: string[],
): Promise<Variant[]> {
  const configs = await Promise.all(
    files.map(async (name) => ({ name, config: await configIn(name, client) })),
  );
  if (!models) return configs;
  return configs.flatMap(({ name, config }) =>
    models.map((model) => {
      const known = Object.keys({ ...(config.models as Section), ...(config.routes as Section) });
      if (!known.includes(model))
        fail(`The config ${name} has no model "${model}".${suggest(model, known)}`);
      const agents = mapValues((config.agents ?? {}) as Section, (agent) => ({ ...agent, model }));
      return { name: files.length > 1 ? `${name} ${model}` : model, config: { ...config, agents } };
    }),
  );
}

export async function configIn(file: string, client: Client): Promise<JsonObject> {
  if (file === LIVE)
    return orFail(await client.request<{ config: JsonObject }>("GET", "config")).config;
  const { text, value } = readYaml(file);
  const checking = client.request<Pick<InvalidFile, "issues">>("POST", "config/check", {
    body: { yaml: text },
  });
  const { issues } = orFail(await checking);
  if (issues.length > 0) throw new InvalidFile(issues.map((issue) => ({ ...issue, file })));
  return value as JsonObject;
}

/** A misspelt name would make an expectation hold for nothing, and so would a cost with no price. */
export async function requireFit(
  cases: Case[],
  { name, config }: Variant,
  client: Client,
): Promise<void> {
  const body = { yaml: JSON.stringify(config) };
  const { tools } = orFail(
    await client.request<{ tools: string[] }>("POST", "config/check", { body }),
  );
  const hasPrices = Object.values((config.models ?? {}) as Section).some(({ price }) => price);
  const faults = cases.flatMap(({ name: title, stubs = {}, turns }) => {
    const named = [...Object.keys(stubs), ...turns.flatMap(({ expect }) => expect.notTools)];
    const needsPrices = turns.some(({ expect }) => expect.maxCostUsd !== undefined);
    return [
      ...named
        .filter((tool) => !tools.includes(tool))
        .map((tool) => `no tool "${tool}".${suggest(tool, tools)}`),
      ...(needsPrices && !hasPrices ? ["maxCostUsd needs models with a price."] : []),
    ].map((fault) => `${title} (${name}): ${fault}`);
  });
  if (faults.length > 0) fail(faults.join("\n"));
}

/** A stub gives what the model is to see, so the tool's `result` template is set aside. */
export function withStubs(config: JsonObject, stubs: Case["stubs"] = {}): JsonObject {
  const left = new Map(Object.entries(stubs));
  const stubbed = (name: string, settings: JsonObject | undefined): JsonObject => {
    const stub = left.get(name);
    left.delete(name);
    return stub ? { ...settings, stub, result: "${body}" } : { ...settings };
  };
  const mcp = mapValues((config.mcp ?? {}) as Section, (server, name) => ({
    ...server,
    tools: mapValues(server.tools as Section, (settings, tool) =>
      stubbed(offeredName(name, tool), settings),
    ),
  }));
  const tools = { ...(config.tools as Section) };
  for (const name of left.keys()) tools[name] = stubbed(name, tools[name]);
  return { ...config, mcp, tools };
}
