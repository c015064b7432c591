import { evaluate, extend, type Scope } from "../expr/expression.ts";
import { referencesOf } from "../expr/references.ts";
import { expressionsIn, render, splitTemplate } from "../expr/template.ts";
import { catching, error, type Json, mapValues, ok, type Result } from "../util/json.ts";
import { textOf } from "../util/text.ts";
import type { Env } from "./run-context.ts";

/** A URL and its headers as a config writes them, with their templates not yet filled. */
export interface Target {
  url: string;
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

export const isFromEnv = (expression: string): boolean =>
  referencesOf(expression).paths.every(([name]) => name === "env");

export const PAST_ORIGIN = /^https?:\/\/[^/?#\\]+[/?#]/i;

/**
 * Fills a URL's template. Only `env` may shape the URL. Any other value is percent-encoded, so that
 * it cannot change the host or add to the path.
 */
function renderUrl(template: string, scope: Scope, hosts?: string[]): Result<URL> {
  const parts = splitTemplate(template);
  if (!parts.ok) return parts;
  let text = "";
  for (const part of parts.value) {
    const value = "text" in part ? ok(part.text) : evaluate(part.expression, scope);
    if (!value.ok) return value;
    if ("text" in part || isFromEnv(part.expression)) text += textOf(value.value);
    else if (PAST_ORIGIN.test(text)) text += encodeURIComponent(textOf(value.value).toWellFormed());
    else return error(`${part.expression} may not be part of the URL's host`);
  }
  if (/\/\.\.?(\/|$)/.test(text.split(/[?#]/, 1)[0] ?? "")) {
    return error('"." and ".." cannot be used as a part of the URL\'s path');
  }
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) return error("the URL is not an http or https one");
  return isAllowedHost(url, hosts) ? ok(url) : error(`the host ${url.host} is not among "hosts"`);
}

export function renderTarget(
  target: Target,
  scope: Scope,
  hosts?: string[],
): Result<{ url: URL; headers: Headers }> {
  const url = renderUrl(target.url, scope, hosts);
  if (!url.ok) return url;
  const values = render(target.headers, scope);
  if (!values.ok) return values;
  const texts = mapValues(values.value as Record<string, Json>, textOf);
  const headers = catching(() => new Headers(texts));
  if (!headers.ok) return error("a header's value has a line break or another forbidden character");
  return ok({ url: url.value, headers: headers.value });
}

/**
 * Returns the values to mask if a service echoes them. An `env` value in a header is taken for a
 * secret. One in a URL or a body is masked only if it is long and is not itself a URL, so that a
 * value such as a region's name stays readable.
 */
export function secretsOf(env: Env, inHeaders: Json, elsewhere: Json = null): string[] {
  const valuesIn = (template: Json): string[] =>
    expressionsIn(template)
      .flatMap((expression) => referencesOf(expression).paths)
      .flatMap(([root, name = ""]) => (root === "env" ? [env[name]] : []))
      .filter((value) => typeof value === "string");
  return [
    ...valuesIn(inHeaders).filter((value) => value.length >= 4),
    ...valuesIn(elsewhere).filter((value) => value.length >= 16 && !/^https?:/.test(value)),
  ].sort((a, b) => b.length - a.length);
}
