import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { Issue } from "../expr/checker.ts";

export type Located = Issue & { line: number; column: number };

/** Places each issue at the deepest key of its path that the YAML or JSON text has. */
export function locate(text: string, issues: Issue[]): Located[] {
  if (issues.length === 0) return [];
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { lineCounter, uniqueKeys: false });

  function offsetOf(found: unknown, path: string): number | undefined {
    const node = isAlias(found) ? found.resolve(document) : found;
    // A key may have dots of its own, so the path is matched as text.
    const child = childrenOf(node).find(({ key }) => `${path}.`.startsWith(`${key}.`));
    return child && (offsetOf(child.value, path.slice(child.key.length + 1)) ?? child.offset);
  }

  return issues.map((issue) => {
    const { line, col } = lineCounter.linePos(offsetOf(document.contents, issue.path) ?? 0);
    return { ...issue, line: Math.max(line, 1), column: Math.max(col, 1) };
  });
}

/** The issue in a text that could not be read, from `parseYaml`'s or `decodeText`'s message. */
export function unreadable(reason: string): Located {
  const [, line = 1, column = 1, message = reason] =
    /^line (\d+), column (\d+): (.*)/s.exec(reason) ?? [];
  return { path: "", message, line: Number(line), column: Number(column) };
}

function childrenOf(node: unknown): { key: string; value: unknown; offset?: number }[] {
  if (isSeq<{ range?: number[] }>(node)) {
    return node.items.map((value, index) => ({ key: `${index}`, value, offset: value.range?.[0] }));
  }
  return (isMap(node) ? node.items : []).flatMap(({ key, value }) =>
    isScalar(key) ? { key: String(key.value), value, offset: key.range?.[0] } : [],
  );
}
