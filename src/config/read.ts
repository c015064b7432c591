import {
  type Document,
  type ErrorCode,
  isCollection,
  isScalar,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from "yaml";
import { catching, error, isObject, isTooDeep, type Json, ok, type Result } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";

/** Bytes as text, less any byte-order mark. */
export function decodeText(bytes: ArrayBuffer | Uint8Array): Result<string> {
  const text = catching(() =>
    new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes),
  );
  if (text.ok && !text.value.includes("\0")) return text;
  return error(
    "it is not UTF-8 text. If it was saved as UTF-16 or in a local encoding, save it as UTF-8",
  );
}

/** Parses YAML, and so JSON too, into plain JSON values. An error says where in the text it is. */
export function parseYaml(written: string): Result<Json> {
  // YAML counts a lone CR as a line break. The library does not.
  const text = written.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  // The library's own test for repeated keys costs the square of their number.
  const options = { lineCounter, uniqueKeys: false, merge: true, prettyErrors: false };
  const parsed = catching(() => parseDocument(text, options));
  if (!parsed.ok) return parsed;
  const at = (offset: number, message: string): Result<never> => {
    const { line, col } = lineCounter.linePos(offset);
    return error(`line ${line}, column ${col}: ${message}`);
  };
  const document = parsed.value;
  const [problem] = [...document.errors, ...document.warnings];
  if (problem?.code === "RESOURCE_EXHAUSTION") return TOO_DEEP;
  if (problem?.code === "MULTIPLE_DOCS")
    return at(problem.pos[0], "there may be only one document");
  if (problem)
    return at(
      problem.pos[0],
      slipAt(text, problem.pos[0]) ?? MENDS[problem.code] ?? problem.message,
    );

  const flaw = catching(() => firstFlaw(document));
  if (flaw.ok && flaw.value) return at(flaw.value.offset, flaw.value.message);
  const value = flaw.ok
    ? catching((): unknown => document.toJS({ maxAliasCount: LIMITS.yamlAliases }))
    : flaw;
  if (!value.ok) return /call stack/.test(value.message) ? TOO_DEEP : value;
  if (isTooDeep(value.value)) return TOO_DEEP;
  if (sizeOf(value.value, LIMITS.requestBytes) > LIMITS.requestBytes) {
    return error("with its aliases expanded, it is over 1 MiB");
  }
  return ok(JSON.parse(JSON.stringify(value.value ?? null)));
}

const TOO_DEEP = error(`nested deeper than ${LIMITS.jsonDepth} levels`);

/** How to mend the library's commonest errors, which it words for those who know YAML's grammar. */
const MENDS: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY:
    "a colon and a space begin a new key. If they are part of this text, put the text in quotes, or on its own lines under |. If not, check the indentation",
  MULTILINE_IMPLICIT_KEY:
    "this line is neither `key: value` nor part of the text above. Add a colon and a space, or indent it under |",
  TAB_AS_INDENT: "Tabs cannot indent YAML. Use spaces",
  BAD_DQ_ESCAPE: "a backslash in double quotes begins an escape. Use single quotes, or write two",
  BAD_SCALAR_START: "text that begins with this character must be in quotes",
  TAG_RESOLVE_FAILED: "text that begins with ! is read as a tag. Put it in quotes",
};

/** Recognises common mistakes, for which the library's message names only a consequence. */
function slipAt(text: string, offset: number): string | undefined {
  const [line = ""] = text.slice(offset).split("\n", 1);
  if (text.startsWith("${", offset - 1)) return "within { } or [ ], put a template in quotes";
  if (/(: |- )!\S*$/.test(text.slice(Math.max(0, offset - 200), offset + 1)))
    return "text that begins with ! is read as a tag. Put it in quotes";
  if (line.startsWith("```")) return "remove the Markdown fence";
  if (line.includes(":\u00A0")) return "replace the no-break space after the colon with a space";
  return undefined;
}

type Flaw = { offset: number; message: string };

/** The first thing that turning the document into JSON would drop, change or stall on. */
function firstFlaw(document: Document): Flaw | undefined {
  let flaw: Flaw | undefined;
  const report = ({ range }: Node, message: string): void => {
    flaw ??= { offset: range?.[0] ?? 0, message };
  };
  let aliases = 0;
  visit(document, {
    Alias(_key, alias) {
      if (++aliases <= LIMITS.yamlAliasesInAll) return;
      report(alias, `a document may have ${LIMITS.yamlAliasesInAll} aliases at most`);
    },
    Map(_key, { items }) {
      const seen = new Set<string>();
      for (const { key } of items) {
        if (isCollection(key)) report(key, "a key must be text. If this is text, put it in quotes");
        if (!isScalar(key)) continue;
        const name = String(key.value);
        if (seen.has(name)) report(key, `the key "${name}" is a duplicate`);
        seen.add(name);
      }
    },
    Scalar(_key, scalar) {
      if (typeof scalar.value !== "number" || Number.isFinite(scalar.value)) return;
      report(scalar, `${scalar.source} is not a finite number. If it is text, put it in quotes`);
    },
  });
  return flaw;
}

/** Estimates a value's size as text, and stops counting once that is past `most`. */
function sizeOf(value: unknown, most: number): number {
  if (!isObject(value) && !Array.isArray(value)) return String(value).length + 1;
  let size = 1;
  for (const [key, item] of Object.entries(value)) {
    size += (Array.isArray(value) ? 0 : key.length) + sizeOf(item, most - size);
    if (size > most) break;
  }
  return size;
}
