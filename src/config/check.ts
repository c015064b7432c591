import { type Checker, suggest, type Variables } from "../expr/checker.ts";
import { unknownField } from "../expr/fields.ts";
import { checkGraphs } from "../graph/check.ts";
import { isAllowedHost } from "../harness/boundary.ts";
import { checkHarness, checkTarget, checkUrl, ENV, type Names } from "../harness/check.ts";
import { offeredName } from "../harness/tool/mcp.ts";
import { warnOfHeaders, warnOfTypedKey } from "../harness/warnings.ts";
import { checkAgents, checkPrices } from "../loop/check.ts";
import { mergedOf } from "../run/feature.ts";
import { isObject, type Json } from "../util/json.ts";
import { dataSchemaOf, WEBHOOK_EVENTS, type WebhookEvent } from "./event-fields.ts";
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
  const names = declaredNames(keysAt, code, check);
  const inHeaders = mergedOf(code.features, (feature) => feature.headerVariables?.(config));
  checkHarness(config, names, inHeaders, check);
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
  check.at("desk", "open").expression(config.desk.open);
  check.at("notices", "confirm").template(config.notices.confirm, { message: true, word: true });
  for (const [index, webhook] of config.webhooks.entries()) {
    checkWebhook(webhook, config, check.at("webhooks", index));
    check.at("webhooks", index, "headers").template(webhook.headers, { ...ONLY_ENV, ...inHeaders });
    warnOfHeaders(webhook.headers, check.at("webhooks", index, "headers"));
  }
  if (config.traces) checkTarget(config.traces, config, check.at("traces"), ONLY_ENV);
  for (const { name, hosts = [], permissions = [] } of code.plugins) {
    check.permissions(permissions);
    for (const host of hosts) {
      if (isAllowedHost(new URL(`https://${host.replace("*", "any")}`), config.hosts)) continue;
      check.at("hosts").report(`the plugin "${name}" needs the host ${host}. Add it.`);
    }
  }
}

const notAnEvent = (): string => "only type, timestamp and data are in scope here";

function eventVariables(events: WebhookEvent[]): Variables {
  const schema = dataSchemaOf(events);
  return {
    type: {
      problemsIn: ({ comparedWith }) =>
        comparedWith
          .filter((name) => !WEBHOOK_EVENTS.includes(name))
          .map((name) => `no event "${name}".${suggest(name, WEBHOOK_EVENTS)}`),
    },
    timestamp: true,
    data: {
      problemsIn({ steps }) {
        const unknown = unknownField(schema, steps);
        if (!unknown) return [];
        const hint = suggest(unknown.name, unknown.known);
        return [`none of this webhook's events has "data.${unknown.path}".${hint}`];
      },
    },
    user: notAnEvent,
    task: notAnEvent,
    now: notAnEvent,
  };
}

function checkWebhook(webhook: Config["webhooks"][number], config: Config, check: Checker): void {
  const { url, secret, events, when, body } = webhook;
  checkUrl(url, config, check.at("url"), ONLY_ENV);
  check.at("secret").template(secret, ONLY_ENV);
  warnOfTypedKey(secret, check.at("secret"));
  if (!secret && body === undefined)
    check.at("secret").report("is required, unless there is a body");
  const variables = eventVariables(events);
  check.at("when").expression(when, variables);
  check.at("body").template(body, variables);
}

function declaredNames(
  keysAt: (...path: string[]) => string[],
  code: Extensions,
  check: Checker,
): Names {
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
  for (const name of ownTools) {
    claim(name, "tools", name);
    if (keysAt("tools", name).includes("http")) continue;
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
