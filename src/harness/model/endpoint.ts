import OpenAI from "openai";
import { ok, type Result } from "../../run/json.ts";
import { renderText } from "../../run/template.ts";
import { digest } from "../../run/text.ts";
import { renderTarget, secretsOf, withEnv } from "../boundary.ts";
import type { Model } from "../config.ts";
import type { Env, Fetch, HarnessView } from "../view.ts";
import { type Dialect, dialectOf } from "./dialect.ts";

/** A model's settings with `env` filled in. It holds secrets, so it is never stored. */
export interface Endpoint {
  model: string;
  dialect: Dialect;
  /** Equal for two endpoints that may see each other's reasoning. */
  owner: string;
  secrets: string[];
  connect(fetch: Fetch): OpenAI;
}

export function endpointOf(settings: Model, view: HarnessView, env: Env): Result<Endpoint> {
  const scope = withEnv(view.scope, env);
  const written = { url: settings.baseUrl, headers: settings.headers };
  const target = renderTarget(written, scope, view.config.hosts);
  if (!target.ok) return target;
  const model = renderText(settings.model, scope);
  if (!model.ok) return model;
  const apiKey = renderText(settings.apiKey ?? "", scope);
  if (!apiKey.ok) return apiKey;

  const { url, headers } = target.value;
  return ok({
    model: model.value,
    dialect: { ...dialectOf(url.hostname, model.value), ...settings.dialect },
    owner: digest(`${url.origin}${url.pathname} ${model.value} ${settings.api}`).slice(0, 8),
    secrets: secretsOf(env, [settings.apiKey ?? "", settings.headers], settings.baseUrl),
    connect: (fetch) =>
      // Each credential is given, or the client would take OpenAI's from the environment.
      new OpenAI({
        baseURL: url.origin + url.pathname,
        defaultQuery: Object.fromEntries(url.searchParams),
        apiKey: apiKey.value || "none",
        adminAPIKey: null,
        organization: null,
        project: null,
        defaultHeaders: {
          ...(!apiKey.value && { authorization: null }),
          ...Object.fromEntries(headers),
        },
        maxRetries: 0,
        logLevel: "off",
        fetch,
      }),
  });
}
