import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import type { Issue } from "../src/run/checker.ts";
import { attempt, error, type Json, ok, type Result } from "../src/run/json.ts";
import { type Located, locate } from "../src/task/config/locate.ts";
import { decodeText, parseYaml } from "../src/task/config/read.ts";

export type FileIssue = Located & { file: string };

export interface YamlFile {
  file: string;
  text: string;
  value: Json;
}

export type Reading<T> = { ok: true; value: T } | { ok: false; issues: FileIssue[] };

/** A failure's message does not name the file. */
export function readText(file: string): Result<string> {
  if (!existsSync(file)) return error("there is no such file");
  const bytes = attempt(() => readFileSync(file));
  return bytes.ok ? decodeText(bytes.value) : bytes;
}

export function readYaml(file: string): Reading<YamlFile> {
  const text = readText(file);
  if (!text.ok) return unreadable(file, text.message);
  const parsed = parseYaml(text.value);
  if (!parsed.ok) return unreadable(file, parsed.message);
  return { ok: true, value: { file, text: text.value, value: parsed.value } };
}

function unreadable(file: string, reason: string): Reading<never> {
  const [, line = 1, column = 1, message = reason] =
    /^line (\d+), column (\d+): (.*)/s.exec(reason) ?? [];
  const issue = { file, line: Number(line), column: Number(column), path: "", message };
  return { ok: false, issues: [issue] };
}

export const placeIssues = ({ file, text }: YamlFile, issues: Issue[]): FileIssue[] =>
  locate(text, issues)
    .map((issue) => ({ file, ...issue }))
    .sort((one, other) => one.line - other.line || one.column - other.column);

/** One line each, as `file:line:column: path: message`. */
export const formatIssues = (issues: FileIssue[]): string =>
  issues
    .map(({ file, line, column, path, message }) =>
      [`${file}:${line}:${column}`, path, message].filter(Boolean).join(": "),
    )
    .join("\n");

/** A file of NAME=value lines. One that is not there has none. */
export function readVariables(file: string): Result<Record<string, string | undefined>> {
  if (!existsSync(file)) return ok({});
  const text = readText(file);
  return text.ok ? ok(parseEnv(text.value)) : error(`${file}: ${text.message}`);
}
