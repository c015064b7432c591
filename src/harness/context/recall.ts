import { type CallEnd, type CallStart, done, type Spec } from "../../run/events.ts";
import type { Intent, Kind } from "../../run/kind.ts";
import type { Ref, Values } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import { messageOf } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, digest, jsonBytes, textOf } from "../../util/text.ts";
import { embed, usageOfFailure } from "../model/embed.ts";
import { tokensOf, usageOf } from "../model/price.ts";
import { estimateTokens } from "../model/prompt.ts";
import { chooseModel } from "../model/route.ts";
import type { HarnessContext, HarnessIo } from "../run-context.ts";
import { type Entry, partsOf } from "./transcript.ts";

declare module "../../run/events.ts" {
  interface EventMap {
    "recall.started": CallStart & { model?: string };
    "recall.finished": CallEnd & {
      model?: string;
      ok: boolean;
      passages: Ref<string[]>;
      error?: string;
    };
  }
  interface Kinds {
    recall: { spec: RecallSpec; input: Ref<Entry[]>[]; output: string[] };
  }
}

/**
 * A recall run searches compacted entries for passages about `input`. Its parent supplies the
 * archives to search.
 */
export interface RecallSpec extends Spec {
  kind: "recall";
  input: Ref;
  /** The embedding model, if there is one. */
  model?: string;
}

const PASSAGE_CHARS = 600;
const OVERLAP_CHARS = 80;
/** Only this many passages of one value are indexed. `read_result` can search the rest. */
const PASSAGES_PER_VALUE = 40;
const FOUND = 4;

export const recallRun: Kind<RecallSpec, { spec: RecallSpec; found?: Ref }, HarnessContext> = {
  init: (spec) => ({ spec }),

  fold(state, signal) {
    if (signal.type === "recall.finished") state.found = signal.passages;
  },

  next({ spec, found }, context) {
    if (context.occupied) return undefined;
    return found === undefined ? search(spec, context) : { end: done(found) };
  },
};

function search(spec: RecallSpec, context: HarnessContext): Intent {
  const archives = required(context.inputOf("recall"), "archives from the parent run");
  const query = textOf(context.read(spec.input));
  const name = spec.model && chooseModel(spec.model, context);
  const model = name ? context.config.models[name] : undefined;
  // One call embeds the query and at most one archive, so its cost is known before it leaves.
  const embeddable = model
    ? archives.slice(-1).flatMap((archive) => passagesOf(archive, context))
    : [];
  const estimate = estimateTokens(jsonBytes([query, embeddable]));
  const cost = (input: number) => (model ? usageOf(model, tokensOf({ input })) : {});

  async function perform(io: HarnessIo) {
    const about = { type: "recall.finished", model: name } as const;
    const byWords = (): Ref<string[]> => io.keep(searchWords(archives, query, io));
    if (!model) return { ...about, ok: true, usage: {}, passages: byWords() };
    try {
      const batches = archives.map((archive) => batchOf(archive, name));
      const newest = required(batches.at(-1), "an archive");
      const texts = io.searchIndex.has(newest) ? [] : embeddable;
      const { vectors, tokens } = await embed(model, [query, ...texts], context, io);
      const indexed = texts.map((text, index) => ({ text, vector: vectors[index + 1] }));
      if (indexed.length > 0) io.searchIndex.add(newest, indexed);
      const unembedded = archives.filter((archive) => !io.searchIndex.has(batchOf(archive, name)));
      const found = [
        ...io.searchIndex.search(batches, vectors[0] ?? query, FOUND),
        ...searchWords(unembedded, query, io).slice(0, FOUND / 2),
      ];
      return { ...about, ok: true, usage: cost(tokens || estimate), passages: io.keep(found) };
    } catch (thrown) {
      const error = clip(messageOf(thrown), LIMITS.quoteBytes);
      return { ...about, ok: false, error, usage: usageOfFailure(thrown), passages: byWords() };
    }
  }
  return {
    attempt: {
      started: { type: "recall.started", model: name },
      need: { usage: cost(estimate) },
      gate: model?.rate && `models.${name}`,
      perform,
    },
  };
}

/** Raise the number when `termsOf` changes, so that what was indexed by the old terms is indexed again. */
const BY_WORDS = "words 2";

const batchOf = (archive: Ref<Entry[]>, model = BY_WORDS): string =>
  digest(JSON.stringify([archive, model]));

function searchWords(archives: Ref<Entry[]>[], query: string, io: HarnessIo): string[] {
  const batches = archives.map((archive) => {
    const batch = batchOf(archive);
    if (io.searchIndex.has(batch)) return batch;
    const passages = passagesOf(archive, io).map((text) => ({ text }));
    io.searchIndex.add(batch, passages);
    return batch;
  });
  return io.searchIndex.search(batches, query, FOUND);
}

function passagesOf(archive: Ref<Entry[]>, values: Values): string[] {
  const entries = values.read(archive);
  const stride = PASSAGE_CHARS - OVERLAP_CHARS;
  return entries
    .flatMap((entry) => partsOf(entry, values))
    .flatMap(([label, value]) => {
      const text = textOf(value);
      const length = Math.min(Math.ceil(text.length / stride), PASSAGES_PER_VALUE);
      return Array.from({ length }, (_, index) =>
        `${label}: ${text.slice(index * stride, index * stride + PASSAGE_CHARS)}`.toWellFormed(),
      );
    });
}
