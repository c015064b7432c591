import type { Host } from "../../task/host.ts";
import { finalFailure } from "../../task/outbox/post.ts";
import type { ServiceHost } from "../../tenant/services.ts";
import { digest } from "../../util/text.ts";
import { dayOf } from "../../util/time.ts";

declare module "../../harness/run-context.ts" {
  interface FeatureServices {
    allowance: Allowances;
  }
}

/** Counts what the agent sends to each address in a UTC day, across all tasks. It knows an address only by its hash. */
export class Allowances {
  readonly #host: ServiceHost;

  constructor(host: ServiceHost) {
    this.#host = host;
    host.storage.exec(
      "CREATE TABLE IF NOT EXISTS sent (day INTEGER, address TEXT, message TEXT, PRIMARY KEY (day, address, message)) WITHOUT ROWID",
    );
  }

  /** Returns whether the message may be sent. It is counted once, however often it is tried. */
  async take(address: string, message: string, most: number): Promise<boolean> {
    const { storage, clock } = this.#host;
    const day = dayOf(clock.now());
    const sent = storage.exec<{ message: string }>(
      "SELECT message FROM sent WHERE day = ? AND address = ?",
      day,
      address,
    );
    if (sent.some((row) => row.message === message)) return true;
    if (sent.length >= most) return false;
    storage.exec("DELETE FROM sent WHERE day < ?", day);
    storage.exec("INSERT INTO sent VALUES (?, ?, ?)", day, address, message);
    return true;
  }
}

/** Addresses are spread over sixteen objects, so that none is a bottleneck. */
export async function takeAllowance(
  { key, most }: { key: string; most: number },
  message: string,
  host: Host,
): Promise<void> {
  const address = digest(key);
  if (!(await host.service("allowance", address[0]).take(address, digest(message), most)))
    throw finalFailure(
      `This address has had all the mail that it may get today, which is ${most}.`,
    );
}
