import type { Element } from "hast";
import { LIMITS } from "../../../util/limits.ts";
import { attributeOf, childrenOf, elementsIn, hasRole, isHeading } from "./tree.ts";

const isCell = ({ tagName }: Element): boolean => tagName === "td" || tagName === "th";

/** A table that only lays out a page has no header to keep, and may hold whole sections. */
export function isLayout(table: Element): boolean {
  const inside = elementsIn(table);
  const has = (name: string): boolean => inside.some(({ tagName }) => tagName === name);
  if (hasRole(table, "presentation", "none") || has("table")) return true;
  return !has("th") && (rowsOf(table).length < 2 || has("pre") || inside.some(isHeading));
}

const rowsOf = (table: Element): Element[] =>
  childrenOf(table)
    .flatMap(childrenOf)
    .filter(({ tagName }) => tagName === "tr");

/** A table in Markdown. Its header is its leading rows of `th`, or else its first row. */
export function tableOf(table: Element, write: (cell: Element) => string): string {
  const rows = rowsOf(table);
  const grid = gridOf(rows, (cell) => write(cell).replace(/\s+/g, " ").replaceAll("|", "\\|"));
  const firstOfBody = rows.findIndex((row) =>
    childrenOf(row).some((cell) => cell.tagName === "td" && cell.children.length > 0),
  );
  const head = grid.slice(0, Math.max(firstOfBody, 1));
  const width = grid.reduce((widest, row) => Math.max(widest, row.length), 0);
  const header = Array.from({ length: width }, (_cell, column) =>
    [...new Set(head.map((row) => row[column]).filter(Boolean))].join(": "),
  );
  return [header, header.map(() => "---"), ...grid.slice(head.length)]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

/** A merged cell is repeated in each place that it covers, so that every row can be read alone. */
function gridOf(rows: Element[], write: (cell: Element) => string): string[][] {
  const grid = rows.map((): string[] => []);
  let chars = 0;
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of childrenOf(row).filter(isCell)) {
      while (grid[top]?.[left] !== undefined) left++;
      const words = write(cell);
      const covered = grid.slice(top, top + spanOf(cell, "rowSpan"));
      // A note across a whole table is often given a span far wider than the table.
      const width = Math.min(spanOf(cell, "colSpan"), Math.max(grid[0]?.length ?? 0, 20));
      chars += covered.length * width * (words.length + 3);
      if (chars > LIMITS.tableChars)
        throw new RangeError(`a table in it has over ${LIMITS.tableChars} characters`);
      for (const cells of covered) {
        for (let column = left; column < left + width; column++) cells[column] = words;
      }
      left += width;
    }
  }
  return grid;
}

const spanOf = (cell: Element, name: string): number =>
  Math.max(Number.parseInt(attributeOf(cell, name), 10) || 1, 1);
