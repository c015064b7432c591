import type { Model } from "../../harness/config.ts";
import { embed } from "../../harness/model/embed.ts";
import { endpointOf, type Surroundings } from "../../harness/model/endpoint.ts";
import type { ServiceHost } from "../../tenant/services.ts";
import { backoffMs } from "../../util/backoff.ts";
import { messageOf } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, digest, head } from "../../util/text.ts";
import type { KnowledgeStore } from "./store.ts";

/** A batch is halved after each failure, since some providers take only a few texts at once. */
const BATCH = 64;
const BATCHES_PER_ALARM = 20;
/** Small embedding models refuse a longer text. */
const EMBEDDED_BYTES = 4000;
const LONGEST_RETRY_MS = 20_000;
/** A customer waits for a search, so a slow model is given up on, and is left alone for a while. */
const QUERY = { seconds: 5, pauseMs: 15_000 };

/** The model in force, and a name that changes whenever its vectors would. */
type Chosen = { model: Model; surroundings: Surroundings; name: string };

/** Makes the vectors of a knowledge base's passages in the background, and those of its queries. */
export class Embedder {
  /** Why the last batch failed, if it did. */
  error: string | undefined;
  readonly #host: ServiceHost;
  readonly #store: KnowledgeStore;
  #failures = 0;
  #batch = BATCH;
  #isDue = false;
  #queriesPausedUntil = 0;

  constructor(host: ServiceHost, store: KnowledgeStore) {
    this.#host = host;
    this.#store = store;
  }

  /** Takes up the config's present model, if it names one, and sets the alarm if there is work. */
  async catchUp(): Promise<Chosen | undefined> {
    const { storage, clock, env, id } = this.#host;
    const { config } = await this.#host.current();
    const model = config.models[config.knowledge[id]?.embedding ?? ""];
    if (!model) return undefined;
    const surroundings = { scope: {}, config };
    const endpoint = endpointOf(model, surroundings, env);
    const name = endpoint.ok
      ? digest(JSON.stringify([endpoint.value.owner, model.params]))
      : (this.#store.meta.get("embedder") ?? "");
    if (name !== this.#store.meta.get("embedder"))
      storage.transaction(() => this.#store.changeEmbedder(name));
    if (!this.#isDue && this.#store.toEmbed(1).length > 0) this.#wakeAt(clock.now());
    return { model, surroundings, name };
  }

  async vectorOf(query: string): Promise<Float32Array | undefined> {
    const { clock } = this.#host;
    const chosen = await this.catchUp();
    if (!chosen || clock.now() < this.#queriesPausedUntil) return undefined;
    const hasty = { ...chosen, model: { ...chosen.model, timeoutSeconds: QUERY.seconds } };
    const vectors = await this.#embed(hasty, [query]).catch(() => undefined);
    if (!vectors) this.#queriesPausedUntil = clock.now() + QUERY.pauseMs;
    return vectors?.[0];
  }

  async alarm(): Promise<void> {
    const { storage, clock, log, random } = this.#host;
    this.#isDue = true;
    try {
      for (let batches = 0; batches < BATCHES_PER_ALARM; batches++) {
        const chosen = await this.catchUp();
        const passages = this.#store.toEmbed(this.#batch);
        this.#isDue = Boolean(chosen) && passages.length > 0;
        if (!chosen || !this.#isDue) return;
        const vectors = await this.#embed(
          chosen,
          passages.map(({ text }) => text),
        );
        if (chosen.name !== this.#store.meta.get("embedder")) continue;
        const pairs = vectors.map((vector, index): [number, Float32Array] => [
          passages[index]?.id ?? 0,
          vector,
        ]);
        storage.transaction(() => this.#store.addVectors(pairs));
        this.#noteSuccess();
      }
      this.#wakeAt(clock.now() + 1);
    } catch (thrown) {
      this.error = clip(messageOf(thrown), LIMITS.quoteBytes);
      this.#batch = Math.ceil(this.#batch / 2);
      log({ event: "undelivered", to: "embedding", attempts: ++this.#failures, givesUp: false });
      this.#wakeAt(clock.now() + backoffMs(this.#failures, { jitter: random() }, LONGEST_RETRY_MS));
    }
  }

  #noteSuccess(): void {
    this.error = undefined;
    this.#failures = 0;
    this.#queriesPausedUntil = 0;
    this.#batch = Math.min(this.#batch + 1, BATCH);
  }

  async #embed({ model, surroundings }: Chosen, texts: string[]): Promise<Float32Array[]> {
    const input = texts.map((text) => head(text, EMBEDDED_BYTES).trim() || "(empty)");
    return (await embed(model, input, surroundings, this.#host)).vectors;
  }

  #wakeAt(time: number): void {
    this.#isDue = true;
    this.#host.storage.setAlarm(time);
  }
}
