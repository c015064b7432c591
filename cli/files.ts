import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { parse } from "yaml";
import type { z } from "zod";
import { type Located, locate, unreadable } from "../src/config/locate.ts";
import { decodeText, parseYaml } from "../src/config/read.ts";
import { parseShape } from "../src/config/shape.ts";
import type { Issue } from "../src/expr/checker.ts";
import { catching, error, type Json, type Result } from "../src/util/json.ts";
import { Failure, fail } from "./output.ts";

export type FileIssue = Located & { file: string };

export interface YamlFile {
  file: string;
  text: string;
  value: Json;
}

export const lineOf = ({ file, line, column, path, message }: FileIssue): string =>
  [`${file}:${line}:${column}`, path, message].filter(Boolean).join(": ");

/** Its message has a line for each issue, as `file:line:column: path: message`. */
export class InvalidFile extends Failure {
  readonly issues: FileIssue[];

  constructor(issues: FileIssue[]) {
    super(issues.map(lineOf).join("\n"));
    this.issues = issues;
  }
}

function readText(file: string): Result<string> {
  if (!existsSync(file)) return error("there is no such file");
  const bytes = catching(() => readFileSync(file));
  return bytes.ok ? decodeText(bytes.value) : bytes;
}

/** An empty file is an empty map. */
export function readYaml(file: string): YamlFile {
  const text = readText(file);
  if (!text.ok) throw new InvalidFile([{ file, ...unreadable(text.message) }]);
  const parsed = parseYaml(text.value);
  if (!parsed.ok) throw new InvalidFile([{ file, ...unreadable(parsed.message) }]);
  return { file, text: text.value, value: parsed.value ?? {} };
}

/** Reads somebody else's JSON or YAML, to which the limits on a config's size do not apply. */
export function readDocument(file: string): Json {
  const text = readText(file);
  if (!text.ok) return fail(`${file}: ${text.message}`);
  const isJson = text.value.trimStart().startsWith("{");
  const parsed = catching(
    (): Json =>
      isJson
        ? JSON.parse(text.value)
        : parse(text.value.replace(/\r\n?/g, "\n"), { merge: true, uniqueKeys: false }),
  );
  return parsed.ok ? parsed.value : fail(`${file}: ${parsed.message}`);
}

export const placeIssues = ({ file, text }: YamlFile, issues: Issue[]): FileIssue[] =>
  locate(text, issues)
    .map((issue) => ({ file, ...issue }))
    .sort((one, other) => one.line - other.line || one.column - other.column);

export function shapeOf<T>(yaml: YamlFile, schema: z.ZodType<T>): T {
  const parsed = parseShape(schema, yaml.value);
  if ("issues" in parsed) throw new InvalidFile(placeIssues(yaml, parsed.issues));
  return parsed.value;
}

/** A file of NAME=value lines. One that is not there has none. */
export function readVariables(file: string): Record<string, string | undefined> {
  if (!existsSync(file)) return {};
  const text = readText(file);
  return text.ok ? parseEnv(text.value.replace(/\r\n?/g, "\n")) : fail(`${file}: ${text.message}`);
}
