import { watched } from "../../harness/transport.ts";
import { retryTime } from "../../task/outbox/post.ts";
import type { ServiceHost } from "../../tenant/services.ts";
import { required } from "../../util/assert.ts";
import { messageOf } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { digest } from "../../util/text.ts";
import { TEXTS_TABLE, Texts } from "../../util/texts.ts";
import type { Webhook } from "./sink.ts";
import { sendWebhook } from "./sink.ts";

type Row = { id: string; attempts: number };

/** Sends the webhooks that tasks had yet to deliver when they were deleted. */
export class UnsentWebhooks {
  readonly #host: ServiceHost;
  readonly #texts: Texts;

  constructor(host: ServiceHost) {
    const { exec } = host.storage;
    this.#host = host;
    this.#texts = new Texts(host.storage);
    exec(`CREATE TABLE IF NOT EXISTS ${TEXTS_TABLE}`);
    exec("CREATE TABLE IF NOT EXISTS unsent (id TEXT UNIQUE, user TEXT, due, attempts)");
    exec("CREATE INDEX IF NOT EXISTS unsent_by_time ON unsent (due)");
  }

  async adopt(webhook: Webhook): Promise<void> {
    const { storage, clock } = this.#host;
    const { id, user } = webhook;
    storage.transaction(() => {
      storage.exec("INSERT OR IGNORE INTO unsent VALUES (?, ?, 0, 0)", id, digest(user));
      this.#texts.add(id, JSON.stringify(webhook));
      storage.setAlarm(clock.now());
    });
  }

  async dropAllOf(user: string): Promise<void> {
    const query = "SELECT id FROM unsent WHERE user = ?";
    for (const { id } of this.#host.storage.exec<Row>(query, digest(user))) this.#drop(id);
  }

  async alarm(): Promise<void> {
    const { storage, clock } = this.#host;
    const query = `SELECT id, attempts FROM unsent WHERE due <= ? ORDER BY due LIMIT ${LIMITS.concurrentCalls}`;
    await Promise.all(storage.exec<Row>(query, clock.now()).map((row) => this.#send(row)));
    const [next] = storage.exec<{ due: number }>("SELECT due FROM unsent ORDER BY due LIMIT 1");
    if (next) storage.setAlarm(Math.max(next.due, clock.now() + 1));
  }

  async #send({ id, attempts: earlier }: Row): Promise<void> {
    const host = this.#host;
    const webhook: Webhook = JSON.parse(required(this.#texts.get(id), "an unsent webhook"));
    try {
      const deployed = { config: (await host.current()).config, features: host.features };
      await watched(host, LIMITS.deliveryMs / 1000, (watch) =>
        sendWebhook(webhook, deployed, { host, ...watch }),
      );
    } catch (thrown) {
      const attempts = earlier + 1;
      const due = retryTime(thrown, { made: attempts, most: LIMITS.deliveryAttempts }, host);
      const givesUp = due === undefined;
      host.log({
        event: "undelivered",
        to: "webhook",
        error: messageOf(thrown),
        attempts,
        givesUp,
      });
      const query = "UPDATE unsent SET due = ?, attempts = ? WHERE id = ?";
      if (!givesUp) return void host.storage.exec(query, due, attempts, id);
    }
    this.#drop(id);
  }

  #drop(id: string): void {
    this.#host.storage.transaction(() => {
      this.#host.storage.exec("DELETE FROM unsent WHERE id = ?", id);
      this.#texts.delete(id);
    });
  }
}
