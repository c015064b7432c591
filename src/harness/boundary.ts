import { extend, type Scope } from "../expr/expression.ts";
import { render } from "../expr/template.ts";
import { catching, error, type JsonObject, mapValues, ok, type Result } from "../util/json.ts";
import { textOf } from "../util/text.ts";
import type { Env } from "./run-context.ts";
import { renderFields, renderUrl } from "./url.ts";

/** A URL and its headers as a config writes them, with their templates not yet filled. */
export interface Target {
  method?: string;
  url: string;
  query?: JsonObject;
  headers: Record<string, string>;
}

export const RESERVED_ENV = "TROIKA_";

/** Adds the variable `env` to a scope. It has the bindings that are text, except Troika's own. */
export function withEnv(scope: Scope, env: Env): Scope {
  const visible = Object.entries(env).filter(
    ([name, value]) => typeof value === "string" && !name.startsWith(RESERVED_ENV),
  );
  return extend(scope, { env: Object.fromEntries(visible) });
}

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
): Result<{ url: URL; headers: Headers }> {
  const filling = { scope, isWrite: !/GET|HEAD/.test(target.method ?? "POST") };
  const address = renderUrl(target.url, filling);
  if (!address.ok) return address;
  const url = address.value;
  if (!isAllowedHost(url, hosts)) return error(`the host ${url.host} is not among "hosts"`);
  const query = renderFields(target.query ?? {}, filling);
  if (!query.ok) return query;
  if (query.value) url.search += `${url.search && "&"}${query.value}`;

  const values = render(target.headers, scope);
  if (!values.ok) return values;
  const texts = mapValues(values.value as JsonObject, textOf);
  const headers = catching(() => new Headers(texts));
  if (!headers.ok) return error("a header's value has a line break or another forbidden character");
  return ok({ url, headers: headers.value });
}
