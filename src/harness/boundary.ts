import { extend, type Scope } from "../expr/expression.ts";
import { expressionsIn } from "../expr/template.ts";
import { allOk, catching, error, type JsonObject, ok, type Result } from "../util/json.ts";
import { memoByObject } from "../util/memo.ts";
import { textOf } from "../util/text.ts";
import type { Surroundings } from "./model/endpoint.ts";
import type { Env } from "./run-context.ts";
import { type Style, type Styling, styleOf } from "./styles.ts";
import {
  isFromEnv,
  renderFields,
  renderFull,
  renderStyled,
  renderUrl,
  wholeExpressionOf,
} from "./url.ts";
import { secretNamesIn, unseal } from "./user-secrets.ts";

/** A URL and its headers as a config writes them, with their templates not yet filled. */
export interface Target extends Styling {
  method?: string;
  url: string;
  query?: JsonObject;
  headers: Record<string, string>;
}

export const RESERVED_ENV = "TROIKA_";

/** Adds the variable `env` to a scope. It has the bindings that are text, except Troika's own. */
export const withEnv = (scope: Scope, env: Env): Scope => extend(scope, { env: visibleIn(env) });

const visibleIn = memoByObject((env: Env): Env => {
  const visible = Object.entries(env).filter(
    ([name, value]) => typeof value === "string" && !name.startsWith(RESERVED_ENV),
  );
  return Object.fromEntries(visible);
});

export function isAllowedHost(url: URL, hosts: readonly string[] | undefined): boolean {
  const matches = (host: string): boolean =>
    host.startsWith("*.")
      ? url.hostname.endsWith(host.slice(1))
      : url.hostname === host || url.host === host;
  return !hosts || hosts.some((host) => matches(host.toLowerCase()));
}

/** Fills in where a request goes, and refuses a host that the config does not allow. */
export function renderTarget(
  target: Target,
  scope: Scope,
  hosts?: string[],
  headerScope = scope,
): Result<{ url: URL; headers: Headers }> {
  const { nested, styles } = target;
  const filling = { scope, nested, styles, isWrite: !/GET|HEAD/.test(target.method ?? "POST") };
  const address = renderUrl(target.url, filling);
  if (!address.ok) return address;
  const url = address.value;
  if (!isAllowedHost(url, hosts)) return error(`the host ${url.host} is not among "hosts"`);
  const query = renderFields(target.query ?? {}, {
    ...filling,
    taken: [...url.searchParams.keys()],
  });
  if (!query.ok) return query;
  if (query.value) url.search += `${url.search && "&"}${query.value}`;

  const fields = allOk(
    Object.entries(target.headers).map((field) =>
      renderHeader(field, headerScope, styleOf(target, "headers", field[0])),
    ),
  );
  if (!fields.ok) return fields;
  const headers = catching(() => new Headers(fields.value));
  if (!headers.ok) return error("a header's value has a line break or another forbidden character");
  return ok({ url, headers: headers.value });
}

/** Fills in where a tool's request goes. Its headers also see the secrets of the turn's sender. */
export function renderToolTarget(
  target: Target,
  scope: Scope,
  { config, sealedSecrets }: Surroundings,
  env: Env,
): ReturnType<typeof renderTarget> {
  const names = secretNamesIn(target.headers);
  if (names.length === 0) return renderTarget(target, scope, config.hosts);
  const secrets = unseal(sealedSecrets, env);
  if (!secrets.ok) return secrets;
  const missing = names.find((name) => !Object.hasOwn(secrets.value, name));
  if (missing) return error(`it needs user.secrets.${missing}, which this turn does not have`);
  const user = { ...(scope.user as object), secrets: secrets.value };
  return renderTarget(target, scope, config.hosts, extend(scope, { user }));
}

/** `Headers` trims a value, which would then differ from the one that a rule has passed. */
function renderHeader(
  [name, template]: [string, string],
  scope: Scope,
  style: Style | undefined,
): Result<[string, string]> {
  const only = wholeExpressionOf(template);
  const value =
    style && only
      ? renderStyled(only, scope, { name, style, place: "headers" })
      : renderFull(template, scope);
  if (!value.ok) return value;
  const text = textOf(value.value);
  const wouldChange = text !== text.trim() && template === template.trim();
  return wouldChange && !expressionsIn(template).every(isFromEnv)
    ? error(`the header ${name} would begin or end with white space`)
    : ok([name, text]);
}
