import { Checker, type Findings, type Issue } from "../expr/checker.ts";
import { graphTool } from "../graph/graph-tool.ts";
import { catalogOf } from "../harness/tool/catalog.ts";
import { subAgent } from "../loop/builtins/sub-agent.ts";
import { mergedOf } from "../run/feature.ts";
import { isObject, type Json, mapValues } from "../util/json.ts";
import { memo } from "../util/memo.ts";
import { checkConfig } from "./check.ts";
import type { Extensions } from "./extensions.ts";
import { featureKeysOf } from "./hooks.ts";
import { lintSource } from "./lint.ts";
import { type Config, documentSchema } from "./schema.ts";
import { parseLeniently } from "./shape.ts";

/** One version of the config, as JSON. */
export interface Pinned {
  version: string;
  text: string;
  /** A backup is being loaded, or has been and the admin has yet to finish the recovery. */
  restore?: "loading" | "recovering";
}

/** Makes configs out of documents, for one deployment's code. */
export class Configs {
  readonly extensions: Extensions;
  readonly schema: ReturnType<typeof documentSchema>;

  constructor(extensions: Extensions) {
    this.extensions = extensions;
    this.schema = documentSchema(extensions.nodeTypes, featureKeysOf(extensions.features));
  }

  /**
   * Builds the config of a stored document, ignoring its issues. It was valid once, and a tool or
   * node type that a deploy has since removed fails only if it is used.
   */
  readonly compile: (text: string) => Config = memo(
    8,
    (text) => this.build(JSON.parse(text)).config,
  );

  /** `sources` are the texts that the document was read from, which show slips that its value hides. */
  build(
    written: Json,
    ...sources: (string | undefined)[]
  ): { config: Config; issues: Issue[]; warnings: Issue[] } {
    // In YAML, a section with nothing under it is null.
    const document = isObject(written)
      ? Object.fromEntries(Object.entries(written).filter(([, section]) => section !== null))
      : written;
    const { value: settings, issues: faults } = parseLeniently(this.schema, document);
    const { tools, nodeTypes, evaluators, checks, plugins, features } = this.extensions;
    const agents = mapValues(settings.agents, (agent, name) => subAgent(name, agent));
    const listed = new Set(
      Object.values({ ...settings.agents, ...settings.groups }).flatMap((each) => each.tools),
    );
    const graphs = Object.entries(settings.graphs).flatMap(([name, graph]) =>
      listed.has(name) ? [[name, graphTool(name, graph)]] : [],
    );

    const catalog = catalogOf(settings, {
      ...agents,
      ...Object.fromEntries(graphs),
      ...tools,
      ...mergedOf(features, (feature) => feature.tools?.(settings)),
    });
    const config: Config = {
      ...settings,
      catalog,
      nodeTypes,
      evaluators,
      checks,
      plugins,
      permissions: [],
    };

    const findings: Findings = { issues: [], warnings: [], permissions: new Set() };
    checkConfig(config, document, this.extensions, new Checker(findings));
    for (const source of sources) if (source) lintSource(source, new Checker(findings));
    config.permissions = [...findings.permissions];
    return { config, issues: distinct(faults, findings.issues), warnings: findings.warnings };
  }
}

/**
 * Merges both lists of issues. It drops duplicates, and the findings that arise only because a
 * faulty part was left out in parsing.
 */
function distinct(faults: Issue[], findings: Issue[]): Issue[] {
  const faulty = new Set(faults.map(({ path }) => path));
  const holdsFault = new Set(faults.map(({ path }) => path.replace(/\.[^.]*$/, "")));
  const fresh = findings.filter(
    ({ path, message }) =>
      !faulty.has(path) && !(holdsFault.has(path) && message.includes("exactly one")),
  );
  return [
    ...new Map(
      [...faults, ...fresh].map((each) => [`${each.path} ${each.message}`, each]),
    ).values(),
  ];
}

export const numberOf = (version: string): number => Number.parseInt(version, 10) || 0;

/** Versions begin with a number that rises. */
export const isNewer = (first: Pinned, second: Pinned): boolean =>
  numberOf(first.version) > numberOf(second.version);
