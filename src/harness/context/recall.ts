import { type CallEnd, type CallStart, done, type Spec } from "../../run/events.ts";
import { messageOf } from "../../run/json.ts";
import type { Kind, Want } from "../../run/kind.ts";
import { LIMITS } from "../../run/limits.ts";
import { clip, digest, jsonBytes, textOf } from "../../run/text.ts";
import { NOTHING, type Ref, type Values } from "../../run/values.ts";
import { embed } from "../model/embed.ts";
import { tokensOf, usageOf } from "../model/price.ts";
import { estimateTokens } from "../model/prompt.ts";
import { chooseModel } from "../model/route.ts";
import type { HarnessIo, HarnessView } from "../view.ts";
import { type Entry, partsOf } from "./transcript.ts";

/** An index of passages, in batches. It is a cache: the journal has all that is in it. */
export interface Passages {
  has(batch: string): boolean;
  add(batch: string, passages: { text: string; vector?: Float32Array }[]): void;
  /** The best matches within the batches, by the words of a text or by a vector. */
  search(batches: string[], query: string | Float32Array, count: number): string[];
}

declare module "../../run/events.ts" {
  interface Facts {
    "recall.started": CallStart & { model?: string };
    "recall.finished": CallEnd & { model?: string; ok: boolean; passages: Ref; error?: string };
  }
}

/** Finds dropped passages that bear on `input`. The parent lends the archives to search. */
export interface RecallSpec extends Spec {
  kind: "recall";
  input: Ref;
  /** The embedding model, if there is one. */
  model?: string;
}

const PASSAGE_CHARS = 600;
const OVERLAP_CHARS = 80;
/** Of one value. The rest of a larger one is for `read_result` to search. */
const PASSAGES_PER_VALUE = 40;
const FOUND = 4;

export const recallRun: Kind<RecallSpec, { spec: RecallSpec; found?: Ref }, HarnessView> = {
  init: (spec) => ({ spec }),

  fold(state, signal) {
    if (signal.type === "recall.finished") state.found = signal.passages;
  },

  next({ spec, found }, view) {
    if (view.occupied) return undefined;
    return found === undefined ? search(spec, view) : { end: done(found) };
  },
};

function search(spec: RecallSpec, view: HarnessView): Want {
  const archives = view.borrow<Ref[]>();
  const query = textOf(view.read(spec.input));
  const name = spec.model && chooseModel(spec.model, view);
  const model = name ? view.config.models[name] : undefined;
  // One call embeds the query and at most one archive, so its cost is known before it leaves.
  const embeddable = model ? passagesOf(archives.at(-1) ?? NOTHING, view) : [];
  const estimate = estimateTokens(jsonBytes([query, embeddable]));
  const cost = (input: number) => (model ? usageOf(model, tokensOf({ input })) : {});

  async function perform(io: HarnessIo) {
    const about = { type: "recall.finished", model: name } as const;
    const byWords = (): Ref => io.keep(searchWords(archives, query, io));
    if (!model) return { ...about, ok: true, usage: {}, passages: byWords() };
    try {
      const batches = archives.map((archive) => batchOf(archive, name));
      const newest = batches.at(-1) ?? "";
      const texts = io.passages.has(newest) ? [] : embeddable;
      const { vectors, tokens } = await embed(model, [query, ...texts], view, io);
      const indexed = texts.map((text, index) => ({ text, vector: vectors[index + 1] }));
      if (indexed.length > 0) io.passages.add(newest, indexed);
      const unembedded = archives.filter((archive) => !io.passages.has(batchOf(archive, name)));
      const found = [
        ...io.passages.search(batches, vectors[0] ?? query, FOUND),
        ...searchWords(unembedded, query, io).slice(0, FOUND / 2),
      ];
      return { ...about, ok: true, usage: cost(tokens || estimate), passages: io.keep(found) };
    } catch (thrown) {
      const error = clip(messageOf(thrown), LIMITS.quoteBytes);
      return { ...about, ok: false, error, usage: { modelCalls: 1 }, passages: byWords() };
    }
  }
  return {
    call: {
      started: { type: "recall.started", model: name },
      need: { usage: cost(estimate) },
      gate: model?.rate && `models.${name}`,
      perform,
    },
  };
}

const batchOf = (archive: Ref, model = ""): string => digest(JSON.stringify([archive, model]));

function searchWords(archives: Ref[], query: string, io: HarnessIo): string[] {
  const batches = archives.map((archive) => {
    const batch = batchOf(archive);
    if (io.passages.has(batch)) return batch;
    const passages = passagesOf(archive, io).map((text) => ({ text }));
    io.passages.add(batch, passages);
    return batch;
  });
  return io.passages.search(batches, query, FOUND);
}

function passagesOf(archive: Ref, values: Values): string[] {
  const entries = (values.read(archive) ?? []) as unknown as Entry[];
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
