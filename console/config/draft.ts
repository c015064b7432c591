import { merge } from "node-diff3";

export interface Saved {
  version: string;
  yaml: string;
}

/** An edit of the config, and the version that it began from. */
export interface Draft {
  base: Saved;
  yaml: string;
}

export const isNewer = (one: Saved, other: Saved): boolean =>
  Number.parseInt(one.version, 10) > Number.parseInt(other.version, 10);

/** Carries an edit over to a newer version. Where both changed the same lines, both are kept, marked. */
export function rebased(draft: Draft, current: Saved): Draft {
  const label = { a: "yours", b: `version ${current.version}` };
  const options = { stringSeparator: "\n", label };
  const { result } = merge(draft.yaml, draft.base.yaml, current.yaml, options);
  return { base: current, yaml: result.join("\n") };
}

/** The line of the first conflict that a merge has left, or 0. Within a long text, YAML would accept it. */
export const conflictLineIn = (yaml: string): number =>
  1 + yaml.split("\n").findIndex((line) => /^(<{7}|={7}|>{7})( |$)/.test(line));
