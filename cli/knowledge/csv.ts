// Reads a table of questions and answers as one document, with a heading for each question.

import Papa from "papaparse";
import { brief, fail } from "../output.ts";
import { isDraft } from "./front-matter.ts";
import { type Content, textOf } from "./source.ts";

/** The names of each column, the most telling first. */
const QUESTION = [
  /^(faq |customer )?(q|questions?|fragen?|preguntas?|perguntas?|domand[ae]|vraag|pytanie|вопрос|问题|問題|質問|질문)( text)?$/,
  /^(title|titel|titre|subject|topic|prompt|query|faq|issue|problem)$/,
];
const ANSWER = [
  /^(faq )?(a|answers?|antwort(en)?|réponses?|respuestas?|respostas?|rispost[ae]|antwoord|odpowiedź|ответ|答案|回答|답변)( text)?$/,
  /^(response|reply|solution|body|content|text|description)$/,
];
/** These columns say whether a row is published. */
const MARKS = /^(draft|published|status|hidden|visibility)$/;
const DELIMITERS = [",", ";", "\t", "|"];
/** A header may have a title and some notes above it. */
const HEADER_ROWS = 20;

type Header = { row: number; question: number; answer: number };

const nameOf = (cell: string): string =>
  cell
    .normalize()
    .toLowerCase()
    .replace(/[\s_*:?-]+/g, " ")
    .trim();

export function readCsv(bytes: Uint8Array): Content {
  const text = textOf(bytes);
  if (!text) return { text, format: "markdown" };
  const { delimiter, header, isKnown } = layoutOf(text);
  const { data: rows, errors } = Papa.parse<string[]>(text, { delimiter });
  const [fault] = errors;
  if (fault)
    fail(`row ${(fault.row ?? 0) + 1} has a quotation mark that is not closed or not doubled`);
  const names = rows[header.row] ?? [];
  const others = [...names.entries()].filter(
    ([column]) => column !== header.question && column !== header.answer,
  );
  const sections: string[] = [];
  const incomplete: number[] = [];
  const drafts: number[] = [];

  for (const [index, row] of rows.entries()) {
    const cells = row.map((cell) => cell.trim());
    if (index <= header.row || !cells.some(Boolean) || row.join() === names.join()) continue;
    if (cells.some((cell, column) => cell && column >= names.length))
      fail(
        `row ${index + 1} has more cells than the header. Put quotation marks around a text that has ${JSON.stringify(delimiter)} in it`,
      );
    const [question, answer] = [cells[header.question], cells[header.answer]];
    const fields = others.map(([column, name]) => [nameOf(name), cells[column]]);
    if (isDraft(Object.fromEntries(fields))) drafts.push(index + 1);
    else if (question && answer) sections.push(sectionOf(question, answer));
    else incomplete.push(index + 1);
  }

  if (sections.length === 0 && incomplete.length > 0)
    fail("no row has both a question and an answer");
  const isFilled = (column: number): boolean =>
    rows.slice(header.row + 1).some((row) => row[column]?.trim());
  const omissions = others
    .filter(([column, name]) => !MARKS.test(nameOf(name)) && isFilled(column))
    .map(([, name]) => `the column "${name.trim()}"`);
  if (!isKnown) omissions.push(`the header, taken to be "${brief(names.join(delimiter))}"`);
  if (incomplete.length > 0)
    omissions.push(`row ${incomplete.join(", ")}, with no question or no answer`);
  if (drafts.length > 0) omissions.push(`row ${drafts.join(", ")}, marked as a draft`);
  const isAllDrafts = sections.length === 0 && drafts.length > 0;
  return { text: sections.join("\n\n"), format: "markdown", omissions, isDraft: isAllDrafts };
}

/** A line of an answer must not pass for the next question. */
const sectionOf = (question: string, answer: string): string =>
  `## ${question.replace(/\s+/g, " ")}\n\n${answer.replace(/^(?=#{1,2}\s|[-=]+\s*$)/gm, "\\")}`;

/** The delimiter is the one that gives a header. Counting would be misled by the commas in answers. */
function layoutOf(text: string): { delimiter: string; header: Header; isKnown: boolean } {
  const tables = DELIMITERS.map((delimiter) => ({
    delimiter,
    rows: Papa.parse<string[]>(text, { delimiter, preview: HEADER_ROWS }).data,
  }));
  for (const find of [namedHeaderIn, plainHeaderIn]) {
    for (let row = 0; row < HEADER_ROWS; row++) {
      for (const { delimiter, rows } of tables) {
        const columns = find(rows[row] ?? [], rows.slice(0, row));
        if (columns)
          return { delimiter, header: { row, ...columns }, isKnown: find === namedHeaderIn };
      }
    }
  }
  return fail(
    'it has no header that says which column is which. Name two columns "question" and "answer"',
  );
}

type Columns = Omit<Header, "row">;

function namedHeaderIn(cells: string[]): Columns | undefined {
  const [question, answer] = [columnOf(cells, QUESTION), columnOf(cells, ANSWER)];
  return question === undefined || answer === undefined ? undefined : { question, answer };
}

function columnOf(cells: string[], patterns: RegExp[]): number | undefined {
  const columns = patterns
    .map((pattern) => cells.flatMap((cell, column) => (pattern.test(nameOf(cell)) ? column : [])))
    .find((found) => found.length > 0);
  if (columns && columns.length > 1)
    fail(`it has two columns named like "${cells[columns[0] ?? 0]}". Rename one`);
  return columns?.[0];
}

/** Two short names, in any language, over the first row with more than one cell. A question is no name. */
function plainHeaderIn(cells: string[], above: string[][]): Columns | undefined {
  const filledIn = (row: string[]): number[] =>
    row.flatMap((cell, column) => (cell.trim() ? column : []));
  const [first, second, ...others] = filledIn(cells);
  const isName = (cell: string): boolean =>
    cell.trim().length <= 40 && !/[?？؟.。!,;\t]/.test(cell);
  const isTitle = (row: string[]): boolean => filledIn(row).length < 2;
  if (first === undefined || second === undefined || others.length > 0) return undefined;
  if (!cells.every(isName) || !above.every(isTitle)) return undefined;
  const isReversed = columnOf(cells, ANSWER) === first || columnOf(cells, QUESTION) === second;
  return isReversed ? { question: second, answer: first } : { question: first, answer: second };
}
