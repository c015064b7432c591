import { type Checker, USER_FIELDS, type Variables } from "../expr/checker.ts";
import { expressionsIn, splitTemplate } from "../expr/template.ts";
import { LIMITS } from "../util/limits.ts";
import { isAllowedHost, RESERVED_ENV, type Target } from "./boundary.ts";
import type { HarnessConfig, Http, Model, ToolSettings } from "./config.ts";
import { checkDefinitions, toolVariables } from "./definitions.ts";
import { offeredName } from "./tool/mcp.ts";
import { isFromEnv, nameInPath, PAST_ORIGIN } from "./url.ts";
import { OWN_TOKEN } from "./user-secrets.ts";
import { warnOfHeaders, warnOfHttp, warnOfTarget, warnOfTypedKey } from "./warnings.ts";

/** The names that a document declares, including those of entries too broken to read. */
export interface Names {
  models: Set<string>;
  modelsAndRoutes: Set<string>;
  tools: Set<string>;
  agents: Set<string>;
  graphs: Set<string>;
  /** The names that a group may list. */
  toolsAndAgents: Set<string>;
  /** All that an agent may list: tools, groups, agents and graphs. */
  callable: Set<string>;
  /** The variables that features give to headers. */
  inHeaders: Variables;
}

export const ENV: Variables = {
  env: ([name]) => {
    if (name === undefined) return "name one variable, as in env.SHOP_KEY";
    return name.startsWith(RESERVED_ENV) ? `env.${name} is Troika's own` : undefined;
  },
};

/** The headers of a tool's request, and nothing else, may name one of the user's secrets. */
const withUserSecrets = ({ hosts }: HarnessConfig): Variables => ({
  user([field, name]) {
    if (field !== "secrets") return USER_FIELDS([field ?? "id"]);
    if (name === undefined) return "name one secret, as in user.secrets.SHOP";
    return name === OWN_TOKEN && !hosts
      ? 'a config that passes on a user\'s token must set "hosts"'
      : undefined;
  },
});

const SET_BY_TROIKA = ["model", "messages", "input", "tools", "stream"];
const OUTPUT_CAPS = ["max_tokens", "max_completion_tokens", "max_output_tokens"];

export function checkModelName(check: Checker, name: string | undefined, names: Names): void {
  check.name("model", name, names.modelsAndRoutes);
}

export function checkHarness(
  config: HarnessConfig,
  names: Names,

  check: Checker,
): void {
  const inHeaders = { ...names.inHeaders, ...withUserSecrets(config) };
  for (const key of ["redact", "redactInput"] as const) {
    for (const [index, rule] of config[key].entries()) {
      if (typeof rule === "object") check.at(key, index, "pattern").pattern(rule.pattern);
    }
  }
  for (const [name, model] of Object.entries(config.models)) {
    checkModel(model, config, check.at("models", name));
    checkModelName(check.at("models", name, "fallback"), model.fallback, names);
  }
  for (const [name, { split, baseline }] of Object.entries(config.routes)) {
    const here = check.at("routes", name, "split");
    for (const model of Object.keys(split)) here.at(model).name("model", model, names.models);
    if (!Object.values(split).some(Boolean)) here.report("give some model a share above 0");
    if (baseline !== undefined) {
      check.at("routes", name, "baseline").name("arm", baseline, new Set(Object.keys(split)));
    }
  }
  for (const [name, { http }] of Object.entries(config.tools)) {
    const here = check.at("tools", name, "http");
    const variables = { ...toolVariables(name, config, names), ...ENV };
    if (http) checkTarget(http, config, here, variables, inHeaders);
    if (http) warnOfHttp(http, here);
    if (http) checkStyles(http, here.at("styles"));
    here.at("body").template(http?.body, variables);
    if (http && (http.body ?? null) !== null && /GET|HEAD/.test(http.method)) {
      here.at("body").report(`a ${http.method} request has no body`);
    }
  }
  for (const [name, tool] of Object.entries(config.catalog)) {
    if (!tool.server) checkTool(name, config, names, check.at("tools", name));
  }
  for (const [server, settings] of Object.entries(config.mcp)) {
    checkTarget(settings, config, check.at("mcp", server), ENV, inHeaders);
    for (const name of Object.keys(settings.tools)) {
      checkTool(offeredName(server, name), config, names, check.at("mcp", server, "tools", name));
    }
  }

  checkDefinitions(config, names, check.at("define"));
  for (const [name, group] of Object.entries(config.groups)) {
    check.at("groups", name, "instructions").template(group.instructions);
    for (const [index, tool] of group.tools.entries()) {
      check.at("groups", name, "tools", index).name("tool", tool, names.toolsAndAgents);
    }
  }
}

/** A style under a mistyped name would do nothing. A form's fields may be known only when it is sent. */
function checkStyles({ url, query, headers, styles }: Http, check: Checker): void {
  const inUrl = new URLSearchParams(url.replace(/\$\{.*?\}/g, "").split("?")[1]);
  const known = {
    path: expressionsIn(url).map(nameInPath),
    query: [...inUrl.keys(), ...Object.keys(query ?? {})],
    headers: Object.keys(headers),
  };
  for (const place of ["path", "query", "headers"] as const) {
    for (const name of Object.keys(styles?.[place] ?? {})) {
      check.at(place, name).name("parameter", name, new Set(known[place]));
    }
  }
}

function checkModel(model: Model, config: HarnessConfig, check: Checker): void {
  checkUrl(model.baseUrl, config, check.at("baseUrl"), ENV);
  for (const key of ["model", "apiKey", "headers"] as const)
    check.at(key).template(model[key], ENV);
  warnOfTypedKey(model.apiKey, check.at("apiKey"));
  warnOfHeaders(model.headers, check.at("headers"));
  if ((model.maxOutputTokens ?? LIMITS.outputTokens) >= model.contextTokens) {
    check
      .at("maxOutputTokens")
      .report("must be less than contextTokens, to leave room for a prompt");
  }
  for (const key of Object.keys(model.params)) {
    if (SET_BY_TROIKA.includes(key)) check.at("params", key).report("Troika sets this itself");
    if (key === "system" && model.api === "anthropic") {
      check.at("params", key).report("Troika sets this itself");
    }
    if (OUTPUT_CAPS.includes(key)) check.at("params", key).report("set maxOutputTokens instead");
  }
}

function checkTool(name: string, config: HarnessConfig, names: Names, check: Checker): void {
  const tool = config.catalog[name];
  if (!tool) return;
  check.permissions(tool.permissions);
  check.at("parameters").schema(tool.parameters);

  const call = toolVariables(name, config, names);
  check.at("askWhen").expression(tool.askWhen, call);
  check.at("approvalMessage").template(tool.approvalMessage, call);
  const { require = [] } = tool;
  if (typeof require === "string") check.at("require").expression(require, call);
  for (const [index, each] of typeof require === "string" ? [] : require.entries()) {
    const here = check.at("require", index);
    if ("rule" in each) here.at("rule").expression(each.rule, call);
    else here.at("check").name("check", each.check, new Set(Object.keys(config.checks)));
  }
  check.at("result").template(tool.result, { ...call, body: true });
  check.at("show").template(tool.show, { ...call, result: true });
  if (tool.stub && !("calls" in tool.stub)) check.at("stub").template(tool.stub, call);
  if (tool.askWhen && tool.approval === "none") {
    check.at("askWhen").report("does nothing without approval: staff or approval: user");
  }
  for (const key of ["verify", "fallback"] satisfies (keyof ToolSettings)[]) {
    const other = tool[key];
    if (other === undefined) continue;
    const here = check.at(key);
    here.name("tool", other, names.tools);
    if ((config.catalog[other]?.effect ?? "read") !== "read")
      here.report(`"${other}" is not a read`);
    if (key === "verify" && tool.effect === "read") here.report("a read has nothing to verify");
    if (key === "fallback" && tool.effect !== "read") here.report("only a read can fall back");
  }
}

export function checkTarget(
  target: Target,
  config: HarnessConfig,
  check: Checker,
  variables: Variables,
  inHeaders: Variables = {},
): void {
  checkUrl(target.url, config, check.at("url"), variables);
  check.at("query").template(target.query, variables);
  check.at("headers").template(target.headers, { ...variables, ...inHeaders });
  warnOfTarget(target, check);
}

/** Checks the part of a URL that is written out. What comes from `env` is checked at each call. */
export function checkUrl(
  url: string,
  { hosts }: HarnessConfig,
  check: Checker,
  variables: Variables,
): void {
  check.template(url, variables);
  const parts = splitTemplate(url);
  if (!parts.ok) return;
  let written = "";
  for (const part of parts.value) {
    if ("text" in part) written += part.text;
    else if (PAST_ORIGIN.test(written)) break;
    else {
      if (!isFromEnv(part.expression)) check.report("only env may set a URL's scheme and host");
      return;
    }
  }
  const parsed = /^https?:\/\//i.test(written) ? URL.parse(written) : null;
  if (!parsed) check.report("must be a URL that begins with https:// or http://");
  else if (!isAllowedHost(parsed, hosts)) check.report(`${parsed.host} is not among "hosts"`);
}
