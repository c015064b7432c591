import type { Scope } from "../../expr/expression.ts";
import { referencesOf } from "../../expr/references.ts";
import { expressionsIn, render } from "../../expr/template.ts";
import { withEnv } from "../../harness/boundary.ts";
import type { Model, Server } from "../../harness/config.ts";
import { classify, isOutOfCredit, ProviderError } from "../../harness/model/faults.ts";
import type { Env } from "../../harness/run-context.ts";
import { httpStatusOf } from "../../harness/tool/mcp-session.ts";
import { type Json, messageOf } from "../../util/json.ts";

/** The setting that a failure points to, and what to do about it. */
export interface Advice {
  /** The entry of the config that has the setting, if it is not the one that was tried. */
  subject?: string;
  setting: string;
  text: string;
}

/** Advice on a setting, which also names the variables that the setting is made from. */
function about(setting: string, template: Json | undefined, text: string): Advice {
  const variables = expressionsIn(template ?? null)
    .flatMap((expression) => referencesOf(expression).paths)
    .flatMap(([root, name]) => (root === "env" && name ? name : []));
  const source = variables.length > 0 ? ` It comes from ${variables.join(" and ")}.` : "";
  return { setting, text: text + source };
}

/** The first of the settings whose template cannot be filled, if there is one. */
export function unsetSetting<Key extends string>(
  settings: Partial<Record<Key, Json>>,
  keys: Key[],
  scope: Scope,
  env: Env,
): Advice | undefined {
  const key = keys.find((each) => !render(settings[each] ?? null, withEnv(scope, env)).ok);
  const text = "Set its variable in .dev.vars, or as a secret of the Worker.";
  return key && about(key, settings[key], text);
}

const SILENT = "Check the address. If the server is only slow, try again with a longer --timeout.";

export function adviceForModel(model: Model, thrown: unknown): Advice {
  const words = messageOf(thrown);
  const error = thrown instanceof Error ? thrown.cause : undefined;
  const change = (key: "baseUrl" | "apiKey" | "model", text: string): Advice =>
    about(key, model[key], text);

  if (/output tokens|max_(output_)?tokens.{0,60}(too large|at most|maximum|range)/i.test(words)) {
    return { setting: "maxOutputTokens", text: "Set it to what the model needs and allows." };
  }
  if (!(error instanceof ProviderError)) {
    if (words.includes('"hosts"')) return change("baseUrl", "Add its host to hosts.");
    if (words.includes("timed out")) return change("baseUrl", SILENT);
    return change("baseUrl", "Check that this API is served there. Most addresses end in /v1.");
  }

  const status = error.response?.status ?? 0;
  const param = Object.keys(model.params).find((name) => words.includes(name));
  if (isOutOfCredit(error)) return change("apiKey", "Add credit to this key's account.");
  if (status === 401 || status === 403 || /api.?key/i.test(words)) {
    return change("apiKey", "Give a key of this provider's that may use this model.");
  }
  if (classify(error, 0).remedy === "wait") {
    return {
      setting: "rate",
      text: "The provider is throttling. Keep under its limits with this.",
    };
  }
  if (/v1\/responses|responses api/i.test(words)) {
    return { setting: "api", text: "Set it to responses." };
  }
  if (param) return { setting: `params.${param}`, text: "Change it, or take it out." };
  const hint = DIALECT_HINTS.find(([pattern]) => pattern.test(words));
  if (hint) return { setting: `dialect.${hint[1]}`, text: hint[2] };
  if (status >= 500) {
    return {
      setting: "fallback",
      text: "The provider is failing. Try later, or name another here.",
    };
  }
  if (status < 400 && status >= 300)
    return change("baseUrl", "It redirects. Give the final address.");
  if (/model|tools/i.test(words)) {
    return change("model", "Name a model that this provider serves today, and that takes tools.");
  }
  return change("baseUrl", "Check the address, which as a rule ends in /v1, and the model's api.");
}

/** A refusal that names one of these fields is mended by a setting under `dialect`. */
const DIALECT_HINTS: [pattern: RegExp, setting: string, text: string][] = [
  [/max_(completion_)?tokens/, "maxTokensField", "Set it to the field that the provider takes."],
  [/stream_options|include_usage/, "streamUsage", "Set it to false."],
  [/encrypted.content/i, "encryptedReasoning", "Set it to false."],
  [/thought_signature/, "thoughtSignatures", "Set it to true."],
  [
    /reasoning/,
    "reasoning",
    "Set it to always if reasoning is demanded, or never if it is refused.",
  ],
  [/call.id/i, "callIds", "Set it to the form of ids that the provider takes."],
];

export function adviceForServer(server: Server, thrown: unknown): Advice {
  const status = httpStatusOf(thrown instanceof Error ? (thrown.cause ?? thrown) : thrown);
  if (status === 401 || status === 403) {
    return about("headers", server.headers, "Give a credential that the server accepts.");
  }
  const isSilent = messageOf(thrown).includes("timed out");
  return about("url", server.url, isSilent ? SILENT : "Give its Streamable HTTP endpoint.");
}
