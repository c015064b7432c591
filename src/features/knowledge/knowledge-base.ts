import { fuse } from "../../search/fuse.ts";
import { type Refusal, refuse } from "../../task/access.ts";
import type { ServiceHost } from "../../tenant/services.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Document, DocumentPage, Hit, Listed, SyncRequest, SyncResult } from "./document.ts";
import { Embedder } from "./embedder.ts";
import { passagesOf } from "./passages.ts";
import { KnowledgeStore } from "./store.ts";
import { SyncState } from "./sync-state.ts";

/** This many of the best matches by words are weighed against those by meaning. */
const CANDIDATES = 100;
/** If a few long articles have all of those, a search looks further, up to about this many. */
const MOST_CANDIDATES = 2000;
/** A long article would otherwise crowd out the short one that has the answer. */
const PLACES_PER_DOCUMENT = 2;
const NO_DOCUMENT = refuse("not_found", "There is no such document.");

type Cut = [Document, passages: string[]];

/** One knowledge base. It is searched by words and, if the config names a model, by meaning too. */
export class KnowledgeBase {
  readonly #host: ServiceHost;
  readonly #store: KnowledgeStore;
  readonly #embedder: Embedder;
  readonly #synced: SyncState;

  constructor(host: ServiceHost) {
    this.#host = host;
    this.#store = new KnowledgeStore(host.storage);
    this.#embedder = new Embedder(host, this.#store);
    this.#synced = new SyncState(host.storage);
    this.#reindex();
  }

  /** Adds or replaces all of the documents, or none. Of two with one id, the later counts. */
  async put(documents: Document[]): Promise<{ passages: number } | Refusal> {
    const cut = await cutAll(documents);
    return Array.isArray(cut) ? this.#save(cut) : cut;
  }

  /** Applies what a sync has found, except where somebody else has changed a document too. */
  async sync(request: SyncRequest): Promise<SyncResult | Refusal> {
    const cut = await cutAll(request.documents);
    if (!Array.isArray(cut)) return cut;
    // Nothing is awaited between the plan and its writes, so no edit can come between them.
    const plan = this.#synced.plan({ ...request, documents: cut.map(([document]) => document) });
    const saved = new Set(plan.saved);
    const accepted = cut.filter(([{ id }]) => saved.has(id));
    const outcome = await this.#save(accepted, () => {
      for (const [document] of accepted) this.#synced.record(document);
      for (const id of plan.removed) this.#store.remove(id);
      this.#synced.forget(plan.forgotten);
    });
    if ("error" in outcome) return outcome;
    return { saved: plan.saved, removed: plan.removed, conflicts: plan.conflicts };
  }

  async #save(cut: Cut[], alongside?: () => void): Promise<{ passages: number } | Refusal> {
    const store = this.#store;
    const total = cut.reduce(
      (sum, [{ id }, passages]) => sum + new Set(passages).size - store.count(id),
      store.count(),
    );
    if (total > LIMITS.passages) {
      return refuse(
        "too_large",
        `A knowledge base holds ${LIMITS.passages} passages, and this would make ${total}.`,
      );
    }
    this.#host.storage.transaction(() => {
      for (const each of cut) store.put(...each);
      alongside?.();
    });
    await this.#embedder.catchUp();
    return { passages: total };
  }

  async get(id: string): Promise<(Document & Listed) | Refusal> {
    const document = this.#store.get(id);
    return document ? this.#synced.withSource(document) : NO_DOCUMENT;
  }

  /** A document as an agent reads it. The stored passages have no order, so a fresh cut gives it. */
  async passages(id: string): Promise<{ passages: string[] } | Refusal> {
    const document = this.#store.get(id);
    if (!document) return NO_DOCUMENT;
    const stored = this.#store.passagesOf(id);
    const cut = await cutAll([document]);
    const fresh = new Set(Array.isArray(cut) ? cut[0]?.[1] : []);
    const isCurrent = fresh.size === stored.length && stored.every((each) => fresh.has(each));
    return { passages: isCurrent ? [...fresh] : stored };
  }

  async remove(id: string): Promise<Refusal | undefined> {
    let existed = false;
    this.#host.storage.transaction(() => {
      existed = this.#store.remove(id);
    });
    return existed ? undefined : NO_DOCUMENT;
  }

  /** Lists the documents in the order of their ids. A cursor is the last id of a page. */
  async list({ cursor = "", limit }: { cursor?: string; limit: number }): Promise<DocumentPage> {
    const isEmbedded = await this.#embedder.catchUp();
    const documents = this.#store.list(cursor, limit + 1);
    return {
      documents: documents.slice(0, limit).map((each) => this.#synced.withSource(each)),
      cursor: (documents.length > limit && documents[limit - 1]?.id) || null,
      passages: this.#store.count(),
      pending: isEmbedded ? this.#store.pending : 0,
      embeddingError: isEmbedded && this.#embedder.error,
    };
  }

  async search(query: string, limit: number): Promise<Hit[]> {
    const vector = await this.#embedder.vectorOf(query);
    for (let count = vector ? CANDIDATES : 4 * limit; ; count *= 10) {
      const byWords = this.#store.searchWords(query, count);
      const ranked = vector
        ? fuse(byWords, this.#store.vectors.search(vector, byWords.keys()))
        : [...byWords.keys()];
      const chosen = this.#spread(ranked).slice(0, limit);
      if (chosen.length === limit || byWords.size < count || count >= MOST_CANDIDATES)
        return chosen.flatMap((id) => this.#store.hit(id));
    }
  }

  #spread(ranked: number[]): number[] {
    const documents = this.#store.documentsOf(ranked);
    const places = new Map<string | undefined, number>();
    return ranked.filter((id) => {
      const taken = places.get(documents.get(id)) ?? 0;
      places.set(documents.get(id), taken + 1);
      return taken < PLACES_PER_DOCUMENT;
    });
  }

  #reindex(): void {
    const { storage, clock } = this.#host;
    if (storage.transaction(() => this.#store.reindex())) storage.setAlarm(clock.now() + 1);
  }

  async alarm(): Promise<void> {
    await this.#embedder.alarm();
    this.#reindex();
  }
}

async function cutAll(documents: Document[]): Promise<Cut[] | Refusal> {
  const cut: Cut[] = [];
  for (const document of new Map(documents.map((each) => [each.id, each])).values()) {
    try {
      cut.push([document, await passagesOf(document.text, document.format, document.url)]);
    } catch (thrown) {
      if (!(thrown instanceof RangeError)) throw thrown;
      return refuse("too_large", `"${document.id}" cannot be read: ${thrown.message}.`);
    }
  }
  return cut;
}
