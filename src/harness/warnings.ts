// What a config may say, though it is seldom what its writer wants.

import type { Checker } from "../expr/checker.ts";
import { referencesOf } from "../expr/references.ts";
import { expressionsIn, splitTemplate } from "../expr/template.ts";
import type { Json } from "../util/json.ts";
import type { Target } from "./boundary.ts";
import type { Http } from "./config.ts";
import { SECRET_NAME } from "./secrets.ts";
import { isValidJsonWithHoles, looksLikeJson } from "./tool/request-body.ts";

/** Local servers take any word for a key, such as `ollama`, and that is no secret. */
export function warnOfTypedKey(value: Json | undefined, check: Checker): void {
  if (typeof value !== "string" || expressionsIn(value).length > 0) return;
  const key = value.replace(/^(Bearer|Basic|Token) /i, "");
  if (key.length < (/\d/.test(key) ? 8 : 12)) return;
  check.warn(
    "this looks like a key, and staff can read the config. Make it a secret, and write ${env.NAME}",
  );
}

export function warnOfTarget({ url, headers, query }: Target, check: Checker): void {
  const inUrl = new URLSearchParams(url.replace(/^[^?]*/, ""));
  for (const [name, value] of inUrl) {
    if (SECRET_NAME.test(name) && !value.includes("${")) warnOfTypedKey(value, check.at("url"));
  }
  for (const [name, value] of Object.entries(query ?? {})) {
    if (SECRET_NAME.test(name)) warnOfTypedKey(value, check.at("query", name));
  }
  warnOfHeaders(headers, check.at("headers"));
}

export function warnOfHeaders(headers: Record<string, string>, check: Checker): void {
  for (const [name, value] of Object.entries(headers)) {
    if (SECRET_NAME.test(name)) warnOfTypedKey(value, check.at(name));
    if (pathsIn(value).some(([root, field]) => root === "user" && field === "claims")) {
      check.at(name).warn("staff can read a user's claims, so a claim must not hold a secret");
    }
  }
}

export function warnOfHttp(http: Http, check: Checker): void {
  const parts = typeof http.body === "string" ? splitTemplate(http.body) : undefined;
  const [, type = "json"] = Object.entries(http.headers).find(isContentType) ?? [];
  const isMeantAsJson = parts?.ok && looksLikeJson(parts.value) && /\bjson/i.test(type);
  if (isMeantAsJson && !isValidJsonWithHoles(parts.value)) {
    check.at("body").warn("this begins like JSON and is sent as JSON, but it is not valid JSON");
  }
}

const isContentType = ([name]: [string, string]): boolean => name.toLowerCase() === "content-type";

const pathsIn = (template: Json): string[][] =>
  expressionsIn(template).flatMap((expression) => referencesOf(expression).paths);
