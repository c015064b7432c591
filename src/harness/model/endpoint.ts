import type { Scope } from "../../expr/expression.ts";
import { expressionsIn, renderText } from "../../expr/template.ts";
import { ok, type Result } from "../../util/json.ts";
import { digest } from "../../util/text.ts";
import { renderTarget, withEnv } from "../boundary.ts";
import type { HarnessSettings, Model } from "../config.ts";
import type { Env } from "../run-context.ts";
import { secretsOfModel } from "../secrets.ts";
import { isFromEnv } from "../url.ts";
import { type ApiName, guessApi } from "./apis/index.ts";
import { type Dialect, dialectOf } from "./dialect.ts";

/** A model's settings with `env` filled in. It holds secrets, so it is never stored. */
export interface Endpoint {
  api: ApiName;
  url: URL;
  /** The key is the empty string if the model needs none. */
  apiKey: string;
  headers: Headers;
  model: string;
  dialect: Dialect;
  /**
   * Identifies the endpoint and model. Only endpoints with the same owner may see each other's
   * reasoning.
   */
  owner: string;
  secrets: string[];
}

/** What the templates in a model's or a server's settings are filled from, and checked against. */
export interface Surroundings {
  sealedSecrets?: string;
  scope: Scope;
  config: Pick<HarnessSettings, "hosts">;
}

/** Most models' settings read nothing but `env`, so their endpoint is the same for every call. */
const fixed = new WeakMap<Model, { env: Env; endpoint: Result<Endpoint> }>();

export function endpointOf(settings: Model, context: Surroundings, env: Env): Result<Endpoint> {
  const known = fixed.get(settings);
  if (known?.env === env) return known.endpoint;
  const endpoint = fillIn(settings, context, env);
  const { baseUrl, headers, model, apiKey = "" } = settings;
  const isFixed = expressionsIn([baseUrl, headers, model, apiKey]).every(isFromEnv);
  if (isFixed) fixed.set(settings, { env, endpoint });
  return endpoint;
}

function fillIn(settings: Model, context: Surroundings, env: Env): Result<Endpoint> {
  const scope = withEnv(context.scope, env);
  const written = { url: settings.baseUrl, headers: settings.headers };
  const target = renderTarget(written, scope, context.config.hosts);
  if (!target.ok) return target;
  const model = renderText(settings.model, scope);
  if (!model.ok) return model;
  const apiKey = renderText(settings.apiKey ?? "", scope);
  if (!apiKey.ok) return apiKey;

  const { url, headers } = target.value;
  const api = settings.api ?? guessApi(url, model.value, settings.params);
  return ok({
    api,
    url,
    apiKey: apiKey.value,
    headers,
    model: model.value,
    dialect: { ...dialectOf(url.hostname, model.value), ...settings.dialect },
    owner: digest(`${url.origin}${url.pathname} ${model.value} ${api}`).slice(0, 8),
    secrets: secretsOfModel(env, settings),
  });
}
