import { parse as parseToml } from "smol-toml";
import { parseYaml } from "../../src/config/read.ts";
import { catching, isObject } from "../../src/util/json.ts";
import { fail } from "../output.ts";

/** Its keys are in lower case, since some generators take them in any. */
export type Matter = Record<string, unknown>;

const YAML = /^---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const TOML = /^\+\+\+[ \t]*\n((?:.*\n)*?)\+\+\+[ \t]*(?:\n|$)/;
const JSON_OBJECT = /^(\{\n\s*"(?:.*\n)*?\})[ \t]*(?:\n|$)/;
/** Pelican's has no fence. */
const BARE = /^(?=(?:\w+:.*\n)*?title:)((?:\w+:.*\n){2,})\n/i;

export function splitFrontMatter(whole: string): { matter: Matter; text: string } {
  const [head, value] = headOf(whole);
  // Text between two rules is no front matter.
  if (value !== null && !isObject(value)) return { matter: {}, text: whole };
  const entries = Object.entries(value ?? {}).map(([key, each]) => [key.toLowerCase(), each]);
  return { matter: Object.fromEntries(entries), text: whole.slice(head.length).trim() };
}

function headOf(whole: string): [head: string, value: unknown] {
  const bare = BARE.exec(whole);
  if (bare) {
    const fields = Array.from(bare[0].matchAll(/^(\w+):[ \t]*(.*)/gm), (each) => each.slice(1));
    // These lines may as well be the start of the text, so they stay in it.
    return ["", Object.fromEntries(fields)];
  }
  const toml = TOML.exec(whole);
  const [head = "", body = ""] = toml ?? YAML.exec(whole) ?? JSON_OBJECT.exec(whole) ?? [];
  // The extra line keeps the numbers in an error those of the file.
  const parsed = toml ? catching(() => parseToml(`\n${body}`)) : parseYaml(`\n${body}`);
  return parsed.ok ? [head, parsed.value] : fail(`in its front matter, ${parsed.message}`);
}

const YES = /^(true|yes|on|1)$/i;
const NO = /^(false|no|off|0)$/i;
const UNPUBLISHED = /^(draft|unpublished|private|hidden|internal|archived|pending|skip)$/i;

/** Whether a generator would keep this page from the public, by any of their ways to say so. */
export function isDraft(matter: Matter): boolean {
  const says = (pattern: RegExp, ...keys: string[]): boolean =>
    keys.some((key) => pattern.test(String(matter[key]).trim()));
  if (!says(YES, "draft") && !says(NO, "draft") && matter.draft)
    fail(`"draft" is ${JSON.stringify(matter.draft)}. Make it true or false`);
  const timeOf = (key: string): number => new Date(String(matter[key])).getTime();
  return (
    says(YES, "draft", "isdraft", "hidden", "unlisted", "private", "headless") ||
    says(NO, "published", "publish", "permalink") ||
    says(UNPUBLISHED, "status", "visibility") ||
    timeOf("publishdate") > Date.now() ||
    timeOf("expirydate") < Date.now()
  );
}
