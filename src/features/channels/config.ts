import { z } from "zod";
import type { Config } from "../../config/schema.ts";
import { parseShape } from "../../config/shape.ts";
import type { Deployment } from "../../durable/deployment.ts";
import { clock } from "../../durable/platform.ts";
import { expressionsIn, render, renderText } from "../../expr/template.ts";
import { isAllowedHost, withEnv } from "../../harness/boundary.ts";
import { redactText } from "../../harness/redact.ts";
import type { Env, Fetch } from "../../harness/run-context.ts";
import type { Host } from "../../task/host.ts";
import { failureOf, finalFailure } from "../../task/outbox/post.ts";
import { retryAfterMs } from "../../util/backoff.ts";
import type { JsonObject, Result } from "../../util/json.ts";
import { allOk, dictionary, error, ok, toJson } from "../../util/json.ts";
import type { Clock } from "../../util/platform.ts";
import { chatwoot } from "./chatwoot/index.ts";
import { email } from "./email/index.ts";
import type { ChannelContext, ChannelType } from "./type.ts";

export const entrySchema = z.looseObject({
  type: z.string().describe("email, chatwoot, or a type that a plugin adds."),
  agent: z.string().describe("The agent or graph that answers."),
});

export const BUILT_IN_TYPES: Record<string, ChannelType> = { email, chatwoot };

export const typesOf = ({ plugins }: Config): Record<string, ChannelType> =>
  dictionary(...plugins.map(({ channels = {} }) => channels), BUILT_IN_TYPES);

/** A channel of the config, ready for use. */
export interface OpenChannel<Settings = JsonObject> {
  name: string;
  agent: string;
  type: ChannelType;
  context: ChannelContext<Settings>;
  /** Masks whatever its settings have from `env`, in a text that is to be stored or shown. */
  withoutSecrets(text: string): string;
}

type Outside = Pick<Host, "env" | "fetch"> & { clock: Pick<Clock, "now">; signal?: AbortSignal };

export function openChannel(name: string, config: Config, outside: Outside): Result<OpenChannel> {
  const { type: typeName = "", agent = "", ...written } = config.channels[name] ?? {};
  const type = typesOf(config)[typeName];
  if (!type) return error(`The config has no channel "${name}".`);
  const scope = withEnv({}, outside.env);
  const variables = allOk(
    expressionsIn(toJson(written)).map((each) => renderText(`\${${each}}`, scope)),
  );
  const filled = render(toJson(written), scope);
  if (!filled.ok) return error(`channels.${name}: ${filled.message}`);
  // A signature under an empty secret would prove nothing.
  if (!variables.ok || variables.value.some((value) => !value.trim()))
    return error(`channels.${name}: one of its variables is empty.`);
  const settings = parseShape(type.settings, filled.value);
  if (!("value" in settings))
    return error(`channels.${name}.${settings.issues[0]?.path} is not valid.`);
  const context = {
    settings: settings.value,
    env: outside.env,
    now: () => outside.clock.now(),
    ...sendersOf(config, outside),
  };
  return ok({
    name,
    agent,
    type,
    context,
    withoutSecrets: (text) => redactText(text, variables.value),
  });
}

function sendersOf(
  { hosts }: Config,
  outside: Outside,
): Pick<ChannelContext<never>, "fetch" | "request"> {
  const urlOf = (input: Parameters<Fetch>[0]): URL =>
    new URL(input instanceof Request ? input.url : input);
  const fetch: Fetch = async (input, init) => {
    const url = urlOf(input);
    if (!isAllowedHost(url, hosts))
      throw finalFailure(`The host ${url.host} is not among "hosts".`);
    return outside
      .fetch(input, { signal: outside.signal, ...init, redirect: "manual" })
      .catch(() => {
        // The platform's own error may quote the URL, which may hold a secret.
        throw new Error(`${url.host} cannot be reached.`);
      });
  };
  const request: Fetch = async (input, init) => {
    const response = await fetch(input, init);
    const { ok, status, headers } = response;
    if (ok) return response;
    await response.body?.cancel();
    throw failureOf(`${urlOf(input).host} answered ${status}.`, {
      isFinal: status >= 400 && status < 500 && status !== 408 && status !== 429,
      retryAfterMs: retryAfterMs(headers, outside.clock.now()),
    });
  };
  return { fetch, request };
}

export const outsideOf = (env: Env, deployment: Deployment): Outside => ({
  env,
  clock,
  fetch: deployment.fetchWith(env),
});

/** The email channel that mails users who have left, if there is one. */
export const notifierOf = ({ channels }: Config): string | undefined =>
  Object.entries(channels).find(([, { type, notify }]) => type === "email" && notify)?.[0];
