import { isScalar, LineCounter, parseDocument, visit } from "yaml";
import { attempt, error, isObject, isTooDeep, type Json, ok, type Result } from "../../run/json.ts";
import { LIMITS } from "../../run/limits.ts";

/** Bytes as text, less any byte-order mark. */
export function decodeText(bytes: ArrayBuffer | Uint8Array): Result<string> {
  const text = attempt(() =>
    new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes),
  );
  if (text.ok && !text.value.includes("\0")) return text;
  return error(
    "it is not UTF-8 text. If it was saved as UTF-16 or in a local encoding, save it as UTF-8",
  );
}

/** YAML, of which JSON is a part, as plain JSON. An error says where in the text it is. */
export function parseYaml(text: string): Result<Json> {
  const lineCounter = new LineCounter();
  // The library's own test for repeated keys costs the square of their number.
  const options = { lineCounter, uniqueKeys: false, merge: true, prettyErrors: false };
  const parsed = attempt(() => parseDocument(text, options));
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
  if (problem) return at(problem.pos[0], problem.message);

  let repeated: Result<never> | undefined;
  const value = attempt((): unknown => {
    visit(document, {
      Map(_key, { items }) {
        const seen = new Set<string>();
        for (const { key } of items) {
          if (!isScalar(key)) continue;
          const name = String(key.value);
          if (seen.has(name))
            repeated ??= at(key.range?.[0] ?? 0, `the key "${name}" is a duplicate`);
          seen.add(name);
        }
      },
    });
    return document.toJS({ maxAliasCount: LIMITS.yamlAliases });
  });
  if (repeated) return repeated;
  if (!value.ok) return /call stack/.test(value.message) ? TOO_DEEP : value;
  if (isTooDeep(value.value)) return TOO_DEEP;
  if (sizeOf(value.value, LIMITS.requestBytes) > LIMITS.requestBytes) {
    return error("with its aliases expanded, it is over 1 MiB");
  }
  return ok(JSON.parse(JSON.stringify(value.value ?? null)));
}

const TOO_DEEP = error(`nested deeper than ${LIMITS.jsonDepth} levels`);

/** Stops counting once it is past `most`. */
function sizeOf(value: unknown, most: number): number {
  if (!isObject(value) && !Array.isArray(value)) return String(value).length + 1;
  let size = 1;
  for (const [key, item] of Object.entries(value)) {
    size += (Array.isArray(value) ? 0 : key.length) + sizeOf(item, most - size);
    if (size > most) break;
  }
  return size;
}
