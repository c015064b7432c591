// Cuts a document into passages that can each be read alone.

import { type Block, blocksOf, type Format } from "./blocks.ts";

/** A passage holds about this much. A table or a block of code is kept whole up to a far larger size. */
const PASSAGE_CHARS = 1500;
const WHOLE_CHARS = 10_000;
const HEADING_CHARS = 200;

/**
 * Each passage lies under one heading, and begins with that and those above it. This throws a
 * RangeError for a document that is past a limit.
 */
export async function passagesOf(text: string, format: Format, url?: string): Promise<string[]> {
  const passages: string[] = [];
  let headings: string[] = [];
  let body = "";
  function close(evenIfEmpty = false): void {
    const path = headings.filter(Boolean).join(" > ");
    if (body.trim() || (evenIfEmpty && path)) passages.push(`${path}\n\n${body}`.trim());
    body = "";
  }

  // A label, such as a folded question or a tab's name, goes in the passage of what it names.
  let label = "";
  for (const block of await blocksOf(text, format, url)) {
    if (block.type === "heading") {
      body += label;
      label = "";
      // A heading with nothing under it would be in no passage, unless a lower one follows.
      close(block.depth <= headings.length);
      headings = Object.assign(headings.slice(0, block.depth), {
        [block.depth - 1]: block.text.slice(0, HEADING_CHARS),
      });
      if (block.text.length <= HEADING_CHARS) continue;
    } else if (
      label.length + block.text.length < HEADING_CHARS &&
      /^\*\*.+\*\*$/.test(block.text)
    ) {
      label += `${block.text}\n\n`;
      continue;
    }
    for (const piece of cut(block)) {
      if (body && body.length + label.length + piece.length > PASSAGE_CHARS) close();
      body += label + piece;
      label = "";
    }
  }
  body += label;
  close(true);
  // A document with no text can still be found by its title.
  return passages.length > 0 ? passages.map((each) => each.toWellFormed()) : [""];
}

function cut({ type, text }: Block): string[] {
  const whole = `${text.trim()}\n\n`;
  if (type === "code") return piecesOf(whole, WHOLE_CHARS);
  if (type !== "table" && !HAS_TABLE.test(whole)) return piecesOf(whole, PASSAGE_CHARS);
  return whole.length > WHOLE_CHARS ? tablePiecesOf(whole) : [whole];
}

/** The line under a table's header. It also finds a table that is inside a list or a quotation. */
const HAS_TABLE = /^[ \t>]*\|? ?:?-+:? ?\|[-:| \t]*$/m;

/** Each piece of a long table begins with its header, without which a row is only numbers. */
function tablePiecesOf(table: string): string[] {
  const lines = table.trimEnd().split("\n");
  const start = Math.max(lines.findIndex((line) => HAS_TABLE.test(line)) - 1, 0);
  // Columns that are padded to line up would fill each passage with spaces and dashes.
  const rows = lines.slice(start).map((line) => `${line.replace(/ {2,}/g, " ")}\n`);
  const header = `${rows[0]}${rows[1]?.replace(/-{4,}/g, "---") ?? ""}`;
  if (header.length > PASSAGE_CHARS) return piecesOf(table, WHOLE_CHARS);
  const groups = [""];
  for (const row of rows.slice(2).flatMap((each) => piecesOf(each, WHOLE_CHARS))) {
    const last = groups.length - 1;
    if (groups[last] && `${groups[last]}${row}`.length > PASSAGE_CHARS) groups.push(row);
    else groups[last] += row;
  }
  const before =
    start > 0 ? piecesOf(`${lines.slice(0, start).join("\n")}\n\n`, PASSAGE_CHARS) : [];
  return [...before, ...groups.map((group) => `${header}${group}\n`)];
}

/** The places at which a long block is cut, best first: after lines, sentences, and words. */
const BREAKS = [/(?<=\n)/, /(?<=[.!?]\s|[。！？।])/, /(?<=\s)/];

function piecesOf(text: string, most: number, level = 0): string[] {
  if (text.length <= most) return [text];
  const at = BREAKS[level];
  if (!at) return text.match(new RegExp(`[^]{1,${most}}`, "gu")) ?? [];
  return text.split(at).flatMap((piece) => piecesOf(piece, most, level + 1));
}
