import { type Checker, suggest, type Variables } from "../expr/checker.ts";
import { holds, parseExpression } from "../expr/expression.ts";
import { referencesOf } from "../expr/references.ts";
import { checkGraphs } from "../graph/check.ts";
import { isAllowedHost } from "../harness/boundary.ts";
import { checkHarness, ENV, type Names } from "../harness/check.ts";
import { offeredName } from "../harness/tool/mcp.ts";
import { warnOfTypedKey } from "../harness/warnings.ts";
import { checkAgents, checkPrices } from "../loop/check.ts";
import { mergedOf } from "../run/feature.ts";
import { isObject, type Json } from "../util/json.ts";

import type { Extensions } from "./extensions.ts";
import { checkSchedule } from "./schedule.ts";
import type { Config } from "./schema.ts";

const notHere = (): string => "only env is in scope here";

/** Webhooks and traces are sent outside any turn, so their templates may use only `env`. */
export const ONLY_ENV: Variables = { ...ENV, user: notHere, task: notHere, now: notHere };

/** Checks what a config means. `document` is the config as it was written, before it was parsed. */
export function checkConfig(
  config: Config,
  document: Json,
  code: Extensions,
  check: Checker,
): void {
  const keysAt = (...path: string[]): string[] => {
    const found = path.reduce<Json | undefined>(
      (at, key) => (isObject(at) ? at[key] : undefined),
      document,
    );
    return isObject(found) ? Object.keys(found) : [];
  };
  const inHeaders = mergedOf(code.features, (feature) => feature.headerVariables?.(config));
  const names = { ...declaredNames(keysAt, config, code, check), inHeaders };
  checkHarness(config, names, check);
  checkAgents(config, code.features, names, check);
  checkGraphs(config, names, (graph) => keysAt("graphs", graph, "nodes"), check);
  for (const feature of code.features) feature.checkConfig?.(config, names, check);
  const { limits, daily, userDaily, visitors } = config;
  const budgets = { limits, daily, userDaily, "visitors.daily": visitors?.daily };
  for (const [path, budget] of Object.entries(budgets)) {
    if (!budget?.costUsd) continue;
    const others = code.features.flatMap((feature) => feature.modelsOf?.(config) ?? []);
    checkPrices(config, Object.keys(config.agents), check.at(path, "costUsd"), others);
  }
  check.at("visitors", "turnstileSecret").template(visitors?.turnstileSecret, ONLY_ENV);
  warnOfTypedKey(visitors?.turnstileSecret, check.at("visitors", "turnstileSecret"));

  for (const [name, schedule] of Object.entries(config.schedules)) {
    checkSchedule(schedule, config, names, check.at("schedules", name));
  }
  checkHours(config.desk.open, check.at("desk", "open"));
  check.at("notices", "confirm").template(config.notices.confirm, { message: true, word: true });

  for (const { name, hosts = [], permissions = [] } of code.plugins) {
    check.permissions(permissions);
    for (const host of hosts) {
      if (isAllowedHost(new URL(`https://${host.replace("*", "any")}`), config.hosts)) continue;
      check.at("hosts").report(`the plugin "${name}" needs the host ${host}. Add it.`);
    }
  }
}

/** A condition that fails leaves the desk open, so nothing else would reveal a misspelt time zone. */
function checkHours(open: string | undefined, check: Checker): void {
  check.expression(open);
  if (open === undefined || !parseExpression(open).ok) return;
  if (referencesOf(open).paths.some(([root]) => root !== "now")) return;
  // CEL skips a part that fails if the rest decides the result, so both a night and a day are tried.
  for (const time of ["2026-01-07T00:00:00Z", "2026-01-07T12:00:00Z"]) {
    const result = holds(open, { now: new Date(time) });
    if (result.ok) continue;
    check.warn(`the desk counts as open whenever this fails, and it does: ${result.message}`);
    return;
  }
}

function declaredNames(
  keysAt: (...path: string[]) => string[],
  config: Config,
  code: Extensions,
  check: Checker,
): Omit<Names, "inHeaders"> {
  const codeTools = Object.keys(code.tools);
  const owners = new Map(
    codeTools.map((name) => [name, "a tool written in code, or a built-in one"]),
  );
  const claim = (name: string, ...path: string[]): string => {
    const owner = owners.get(name);
    if (owner) check.at(...path).report(`the name "${name}" is already taken by ${owner}`);
    else owners.set(name, path.join("."));
    return name;
  };
  const claimAll = (section: string): string[] =>
    keysAt(section).map((name) => claim(name, section, name));

  const mcpTools = keysAt("mcp").flatMap((server) =>
    keysAt("mcp", server, "tools").map((tool) =>
      claim(offeredName(server, tool), "mcp", server, "tools", tool),
    ),
  );
  const ownTools = keysAt("tools").filter((name) => !code.tools[name]);
  const fromFeatures = mergedOf(code.features, (feature) => feature.tools?.(config));
  for (const name of ownTools) {
    claim(name, "tools", name);
    if (keysAt("tools", name).includes("http") || Object.hasOwn(fromFeatures, name)) continue;
    const hint = suggest(name, codeTools).replace(/ Choose.*/, "");
    check
      .at("tools", name, "http")
      .report(`"http" is required, since code has no tool "${name}".${hint}`);
  }
  const [groups = [], agents = [], graphs = []] = ["groups", "agents", "graphs"].map(claimAll);
  const models = new Set(keysAt("models"));
  const routes = keysAt("routes");
  for (const name of routes.filter((each) => models.has(each))) {
    check.at("routes", name).report(`the name "${name}" is already taken by models.${name}`);
  }
  const featureTools = code.features.flatMap(({ toolSection }) =>
    toolSection ? claimAll(toolSection) : [],
  );
  const tools = [...codeTools, ...mcpTools, ...ownTools, ...featureTools];
  return {
    models,
    modelsAndRoutes: new Set([...models, ...routes]),
    tools: new Set(tools),
    agents: new Set(agents),
    graphs: new Set(graphs),
    toolsAndAgents: new Set([...tools, ...agents, ...graphs]),
    callable: new Set([...tools, ...groups, ...agents, ...graphs]),
  };
}
