// The steps in CHANGELOG.md that a config shows to be needed. To add one, add a row to STEPS, or to a feature's `upgradeSteps`.

import { referencesOf } from "../expr/references.ts";
import { expressionsIn } from "../expr/template.ts";
import type { Http, Model } from "../harness/config.ts";
import type { Tool } from "../harness/tool/tool.ts";
import { pathOfTool } from "../harness/tool/tool.ts";
import type { Feature } from "../run/feature.ts";
import { isObject, type Json, toJson } from "../util/json.ts";
import { changedPaths, type Setting, settingAt } from "./changes.ts";
import type { Config } from "./schema.ts";

export interface UpgradeStep {
  /** The number of the release that brought the change. The first release is 1. */
  release: number;
  /** Its heading in CHANGELOG.md. */
  heading: string;
  settings: string[];
  message: string;
}

export interface Subject {
  config: Config;
  /** The config as it was written, with no defaults. */
  written: Json;
  /** The last deployed file, if `written` is a live config. */
  deployed?: Json;
}

interface Row extends Pick<UpgradeStep, "release" | "heading"> {
  /** The paths of the settings that are affected. */
  find(subject: Subject): string[];
  advice: string;
}

declare module "../run/feature.ts" {
  interface Feature {
    upgradeSteps?: Row[];
  }
}

const STEPS: Row[] = [
  {
    release: 3,
    heading: "Undeclared arguments",
    find: ({ config }) =>
      Object.entries(config.tools)
        .filter(([, { http, parameters }]) => http && passesAllOn(http) && isClosed(parameters))
        .map(([name]) => `tools.${name}.parameters`),
    advice:
      "an argument that the schema does not list is now refused, so list all that the service needs, or set additionalProperties",
  },
  {
    release: 3,
    heading: "Confirming in words",
    find: ({ written }) => (settingAt(written, "confirmWords") ? ["confirmWords"] : []),
    advice:
      "a message now approves if it is made only of these words, in any order, so check that none could be said without meaning yes",
  },
  {
    release: 3,
    heading: "Approvals expire",
    find: ({ config }) =>
      config.askTimeoutSeconds ? [] : toolsWhere(config, ({ approval }) => approval === "user"),
    advice:
      "a user's approval now expires after a day, so set askTimeoutSeconds if they need longer",
  },
  {
    release: 3,
    heading: "Deleting undoes first",
    find: ({ config }) =>
      Object.entries(config.graphs)
        .filter(([, { nodes }]) => hasUndo(toJson(nodes)))
        .map(([name]) => `graphs.${name}`),
    advice:
      "deleting a task or erasing its user now runs each undo first, so repeat the request while it answers 409 or lists the task as unsettled",
  },
  {
    release: 3,
    heading: "Deploys keep live changes",
    find: ({ written, deployed }) => (deployed ? changedPaths(deployed, written) : []),
    advice:
      "the live config differs here from the last deployed file, and a deploy now keeps that, so run troika config pull",
  },
  {
    release: 3,
    heading: "Takeovers",
    find: ({ config }) =>
      Object.entries(config.graphs)
        .filter(([, graph]) => graph.public)
        .map(([name]) => `graphs.${name}`),
    advice: "a takeover now suspends a graph, so cancel the task as well if you mean to end it",
  },
  {
    release: 3,
    heading: "Notices",
    find: ({ config, written }) =>
      config.notices.inbox
        ? []
        : ["stopped", "failed"]
            .map((code) => `notices.${code}`)
            .filter((path) => path.split(".").reduce<Setting>(settingAt, written)),
    advice:
      "a task whose agent cannot go on now joins the Inbox, so set notices.inbox to say that a person will reply",
  },
  {
    release: 3,
    heading: "Choosing a model's API",
    find: ({ config }) =>
      modelsWhere(config, ({ api, baseUrl, params }) => {
        const isAtGateway = /\/(anthropic\/v1|openai(\/v1)?|ai\/v1)\/?$/.test(baseUrl);
        return !api && (isAtGateway || "cache_control" in params || "metadata" in params);
      }),
    advice:
      "this model may now speak another API, so see which one troika doctor names, or set api",
  },
  {
    release: 3,
    heading: "Files and token estimates",
    find: ({ config }) => modelsWhere(config, ({ accepts }) => accepts.length > 0),
    advice:
      "a budget now reserves 4,800 tokens for an image, so raise any limit of tokens or costUsd that leaves no room for that",
  },
];

const modelsWhere = (config: Config, holds: (model: Model) => boolean): string[] =>
  Object.entries(config.models)
    .filter(([, model]) => holds(model))
    .map(([name]) => `models.${name}`);

/** A project that this release made needs none of the steps. */
export const LATEST_RELEASE: number = Math.max(...STEPS.map(({ release }) => release));

const MOST_NAMED = 8;

export function upgradeStepsFor(subject: Subject, features: readonly Feature[]): UpgradeStep[] {
  const steps = [...features.flatMap(({ upgradeSteps = [] }) => upgradeSteps), ...STEPS];
  return steps.flatMap(({ release, heading, find, advice }) => {
    const settings = find(subject);
    if (settings.length === 0) return [];
    const more = settings.length > MOST_NAMED ? ` and ${settings.length - MOST_NAMED} more` : "";
    const named = settings.slice(0, MOST_NAMED).join(", ") + more;
    const message = `${named}: ${advice}. See "${heading}" in CHANGELOG.md.`;
    return { release, heading, settings, message };
  });
}

export function toolsWhere(config: Config, holds: (tool: Tool, name: string) => boolean): string[] {
  return Object.entries(config.catalog)
    .filter(([name, tool]) => holds(tool, name))
    .map(([name, tool]) => pathOfTool(name, tool).join("."));
}

function passesAllOn({ method, url, query = {}, body = "${args}" }: Http): boolean {
  const hasBody = method !== "GET" && method !== "HEAD";
  return expressionsIn([url, query, hasBody ? body : null])
    .flatMap((expression) => referencesOf(expression).paths)
    .some((path) => path.join(".") === "args");
}

const OF_OTHER_KEYS = ["additionalProperties", "unevaluatedProperties", "patternProperties"];

/** Whether a schema, at any depth, lists properties and says nothing of other keys. */
function isClosed(schema: Setting): boolean {
  if (Array.isArray(schema)) return schema.some(isClosed);
  if (!isObject(schema)) return false;
  const { properties, ...others } = schema;
  const listed = isObject(properties) ? Object.values(properties) : [];
  if (listed.length > 0 && !OF_OTHER_KEYS.some((key) => key in schema)) return true;
  return [...listed, ...Object.values(others)].some(isClosed);
}

/** Nodes hold other nodes in ways that their types define, so every map within them is looked at. */
function hasUndo(value: Json): boolean {
  if (typeof value !== "object" || value === null) return false;
  const isUndone = typeof settingAt(settingAt(value, "undo"), "tool") === "string";
  return isUndone || Object.values(value).some(hasUndo);
}
