// A deploy changes only what has changed in the file since the last deploy, so that what was changed
// with a PUT stands.

import { applyChanges, isSame, keysOf, lostChanges, mapOf, settingAt } from "../config/changes.ts";
import type { Configs } from "../config/configs.ts";
import type { Document } from "../config/document.ts";
import { rewriteYaml } from "../config/rewrite.ts";
import type { Issue } from "../expr/checker.ts";
import { isObject, type JsonObject } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";

export interface Merged {
  document: Document;
  /** The paths of the live changes that the deploy has replaced. */
  overrode: string[];
}

type Builder = Pick<Configs, "build">;

export function mergeDeploy(
  documents: Record<"lastDeployed" | "live" | "file", Document>,
  configs: Builder,
): Merged {
  const { lastDeployed, live, file } = documents;
  if (live.text === lastDeployed.text) return { document: file, overrode: [] };
  const read = ({ text }: Document): JsonObject => JSON.parse(text);
  const [before, now, next] = [read(lastDeployed), read(live), read(file)];
  const result = withoutNewIssues(applyChanges(before, now, next), now, next, configs);
  const overrode = lostChanges(before, now, result);
  const text = JSON.stringify(result);
  if (text === file.text) return { document: file, overrode };
  const written = file.source ?? live.source;
  const source = written && rewriteYaml(written, result, live.source);
  return { document: { text, source }, overrode };
}

/** A key of a section, such as one tool or one agent, or else a whole setting, such as `system`. */
type Entry = [section: string, name?: string];

/**
 * The file and the live config are each valid, but one may use what the other has removed. The file
 * then wins.
 */
function withoutNewIssues(
  merged: JsonObject,
  live: JsonObject,
  file: JsonObject,
  configs: Builder,
): JsonObject {
  // The file has issues here if it names a tool that only the deploy's new code has.
  const known = new Set([live, file].flatMap((each) => issuesIn(each, configs)).map(identityOf));
  let result = merged;
  for (;;) {
    const issue = issuesIn(result, configs).find((each) => !known.has(identityOf(each)));
    if (!issue) return result;
    const entries = differingEntries(result, file);
    if (entries.length === 0) return file;
    const suspects = entries.filter((entry) => isInvolved(entry, issue));
    const cure = [...new Set([...suspects, ...entries])].find((entry) =>
      issuesIn(takeFrom(file, result, entry), configs).every(
        (each) => identityOf(each) !== identityOf(issue),
      ),
    );
    const inSection = entries.filter(([section]) => isWithin(issue, section));
    const taken = cure ? [cure] : ([suspects, inSection].find(({ length }) => length) ?? entries);
    for (const entry of taken) result = takeFrom(file, result, entry);
  }
}

function issuesIn(config: JsonObject, configs: Builder): Issue[] {
  const { issues } = configs.build(config);
  const isTooLarge = JSON.stringify(config).length > LIMITS.requestBytes;
  return isTooLarge ? [...issues, { path: "", message: "is too large to store" }] : issues;
}

/** What follows a message's first sentence is a hint, which depends on the rest of the config. */
const identityOf = ({ path, message }: Issue): string =>
  `${path}: ${message.split(/\.(?: |$)/)[0]}`;

const isWithin = ({ path }: Issue, parent: string): boolean => `${path}.`.startsWith(`${parent}.`);

const isInvolved = (entry: Entry, issue: Issue): boolean =>
  isWithin(issue, entry.join(".")) || issue.message.includes(`"${entry.at(-1)}"`);

function differingEntries(config: JsonObject, file: JsonObject): Entry[] {
  return keysOf(config, file).flatMap((section): Entry[] => {
    const [own, filed] = [settingAt(config, section), settingAt(file, section)];
    if (isSame(own, filed)) return [];
    const names = keysOf(own, filed).filter(
      (name) => !isSame(settingAt(own, name), settingAt(filed, name)),
    );
    return names.length > 0 ? names.map((name) => [section, name]) : [[section]];
  });
}

function takeFrom(file: JsonObject, config: JsonObject, [section, name]: Entry): JsonObject {
  const [own, filed] = [settingAt(config, section), settingAt(file, section)];
  const entries = mapOf(keysOf(filed, own), (key) => settingAt(key === name ? filed : own, key));
  const isWhole = name === undefined || (!isObject(filed) && keysOf(entries).length === 0);
  const taken = isWhole ? filed : entries;
  return mapOf(keysOf(file, config), (key) => (key === section ? taken : settingAt(config, key)));
}
