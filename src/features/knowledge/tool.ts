import { citationsIn } from "../../conversation/citations.ts";
import type { Citation } from "../../conversation/message.ts";
import { tokensOf, usageOf } from "../../harness/model/price.ts";
import { estimateTokens } from "../../harness/model/prompt.ts";
import type { HarnessContext } from "../../harness/run-context.ts";
import type { ToolSource } from "../../harness/tool/tool.ts";
import { done } from "../../run/events.ts";
import type { Intent } from "../../run/kind.ts";
import { toJson } from "../../util/json.ts";
import { jsonBytes } from "../../util/text.ts";
import type { Knowledge } from "./config.ts";
import type { Hit } from "./document.ts";
import type { FoundDocument } from "./events.ts";

export const LONGEST_QUERY = 10_000;

export function knowledgeTool(settings: Knowledge, base: string): ToolSource {
  const { description, permissions, results, embedding = "" } = settings;
  return {
    description: `${description} After each statement that you take from a result, give its source number in brackets, as in [1].`,
    parameters: {
      type: "object",
      properties: { query: { type: "string", minLength: 1 } },
      required: ["query"],
    },
    effect: "read",
    permissions,
    action: {
      definition: settings,
      async send({ args, io }) {
        const query = String(args.query).slice(0, LONGEST_QUERY);
        return {
          verdict: "ok",
          body: toJson(await io.service("knowledge", base).search(query, results)),
        };
      },
      usageOf(args, { config }) {
        const model = config.models[embedding];
        return model ? usageOf(model, tokensOf({ input: estimateTokens(jsonBytes(args)) })) : {};
      },
      conclude: (result, context) => numbered(base, context.read(result) as Hit[], context),
    },
  };
}

/** Numbers are given as each call ends, one at a time, so searches that run at once cannot clash. */
function numbered(base: string, hits: Hit[], { shared, keep }: HarnessContext): Intent {
  const numberOf = ({ document }: Hit): number =>
    1 + shared.sources.findIndex((each) => each.base === base && each.document === document);
  const unknown = hits.filter((hit) => numberOf(hit) === 0);
  if (unknown.length === 0) {
    return { end: done(keep(toJson(hits.map((hit) => ({ source: numberOf(hit), ...hit }))))) };
  }
  const documents = new Map(
    unknown.map(({ text, ...found }) => [found.document, { ...found, base }]),
  );
  return { note: { type: "sources.found", documents: keep([...documents.values()]) } };
}

/** The documents that a text cites, as in `[1]`, `[1, 2]` or `[1-3]`, in the order of their first mention. */
export function sourcesCitedIn(text: string, found: FoundDocument[]): Citation[] {
  const numbers = citationsIn(text, (number) => number <= found.length).flatMap(
    (mark) => mark.numbers,
  );
  return [...new Set(numbers)].flatMap((source) => {
    const cited = found[source - 1];
    return cited ? { source, document: cited.document, title: cited.title, url: cited.url } : [];
  });
}
