import { referencesOf } from "../expr/references.ts";
import { expressionsIn } from "../expr/template.ts";
import type { Json } from "../util/json.ts";
import type { Model } from "./config.ts";
import type { Env } from "./run-context.ts";
import { unseal } from "./user-secrets.ts";

/** The templates of a request, by where their values go. */
export interface RequestTemplates {
  url: string;
  headers: Json;
  query?: Json;
  body?: Json;
}

/** The shorter a value is, the likelier it is also an ordinary word, which must not be masked. */
const SHORTEST = { inHeader: 4, inQuery: 8, elsewhere: 16 };

export const SECRET_NAME = /key|token|secret|passw|authorization|credential|signature/i;

/**
 * The values of `env` to mask if a service echoes them. In a path or a body, only one that is long,
 * or is named like a secret, counts as one, so that a region's name survives.
 */
export function secretsOf(env: Env, { url, headers, query, body }: RequestTemplates): string[] {
  const variablesIn = (template: Json): { name: string; value: string }[] =>
    expressionsIn(template)
      .flatMap((expression) => referencesOf(expression).paths)
      .flatMap(([root, name = ""]) => {
        const value = root === "env" && env[name];
        return typeof value === "string" ? { name, value: value.trim() } : [];
      });
  const valuesIn = (template: Json): string[] => variablesIn(template).map(({ value }) => value);

  const elsewhere = variablesIn([url, body ?? null]);
  const inQuery = [
    ...valuesIn([url.replace(/^[^?]*/, ""), query ?? null]),
    // A variable may hold a whole address, with a key in its query.
    ...elsewhere.flatMap(({ value }) => [...(URL.parse(value)?.searchParams.values() ?? [])]),
  ];
  // Some services, such as Slack's webhooks, have their key in the address's path.
  const inPath = elsewhere
    .flatMap(({ value }) => URL.parse(value)?.pathname.split("/") ?? [])
    .filter((segment) => /^\w+$/.test(segment) && segment.length >= SHORTEST.elsewhere);
  const others = elsewhere.filter(({ name, value }) => {
    const shortest = SECRET_NAME.test(name) ? SHORTEST.inQuery : SHORTEST.elsewhere;
    return value.length >= shortest && !/^https?:/.test(value);
  });
  return [
    ...inPath,
    ...asHeaderSecrets(valuesIn(headers)),
    ...inQuery.filter((value) => value.length >= SHORTEST.inQuery),
    ...others.map(({ value }) => value),
  ];
}

/** A service may echo a key without the scheme, such as `Bearer`, that its value has before it. */
const asHeaderSecrets = (values: string[]): string[] =>
  values
    .flatMap((value) => [value, value.replace(/^(Bearer|Basic|Token) +/i, "")])
    .filter((value) => value.length >= SHORTEST.inHeader);

/** All of a turn's secrets are masked in every answer, since one service may pass on what another was sent. */
export function secretsOfUser(env: Env, sealed: string | undefined): string[] {
  const opened = unseal(sealed, env);
  return opened.ok ? asHeaderSecrets(Object.values(opened.value).map((value) => value.trim())) : [];
}

export const secretsOfModel = (env: Env, { baseUrl, apiKey, headers }: Model): string[] =>
  secretsOf(env, { url: baseUrl, headers: [apiKey ?? null, headers] });
