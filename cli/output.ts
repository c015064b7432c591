import type { Result } from "../src/util/json.ts";

export const EXIT = { failed: 1, misused: 2 } as const;

/** Ends a command. `program.ts` prints the message, with no stack, and exits with 1. */
export class Failure extends Error {}

export function fail(message: string): never {
  throw new Failure(message);
}

export const orFail = <T>(result: Result<T>): T =>
  result.ok ? result.value : fail(result.message);

/** Control characters but tab and line feed, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

/** Spells out what a terminal would obey. It holds for a text in pieces too, and keeps JSON valid. */
export const harmless = (text: string): string =>
  text
    .replaceAll("\r\n", "\n")
    .replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const write = (text: string): void => void process.stdout.write(harmless(text));
export const print = (line: string): void => write(`${line}\n`);
export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2));

/** For what is not the command's result, so that its output can be piped. */
export const note = (line: string): void => void process.stderr.write(harmless(`${line}\n`));

let progressAt = Date.now();

/** Says how far a long job has come, once a second at most. */
export function showProgress(line: string): void {
  if (Date.now() < progressAt + 1000) return;
  progressAt = Date.now();
  note(line);
}

/** Any value as one short line, which cannot pass for a line of our own. */
export function brief(value: unknown, most = 60): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.length > most
    ? `${characters.slice(0, most - 1).join("")}…`
    : characters.join("");
}

/** Rows as aligned columns. */
export function table(rows: string[][]): string {
  const widthOf = (column: number): number =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = (rows[0] ?? []).map((_cell, column) => widthOf(column));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
