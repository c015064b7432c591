// A task is deleted in two steps. Its content goes at once, and leaves a tombstone. The alarm then hands
// on what others must still get, and frees the storage.

import { watched } from "../harness/transport.ts";
import { backoffMs } from "../util/backoff.ts";
import { LIMITS } from "../util/limits.ts";
import type { Host } from "./host.ts";
import type { Journal } from "./journal/journal.ts";
import type { Store } from "./journal/store.ts";
import { prepareWebhook } from "./outbox/webhook.ts";

export interface Deletion {
  /** The task's user is being erased, so nothing more of theirs may be sent. */
  dropsWebhooks?: boolean;
}

/** The names of the texts that hold a deleted task's unsent webhooks begin with this. */
const UNSENT = "webhook ";

export function leaveTombstone(journal: Journal, { dropsWebhooks }: Deletion): void {
  const { store, host, state } = journal;
  const query = "SELECT payload FROM outbox WHERE sink = 'webhook' ORDER BY seq";
  store.storage.transaction(() => {
    for (const { payload } of dropsWebhooks ? [] : store.storage.exec<{ payload: string }>(query)) {
      const prepared = prepareWebhook(JSON.parse(payload), journal);
      const webhook = prepared.ok && prepared.value;
      if (webhook) store.texts.add(UNSENT + webhook.id, JSON.stringify(webhook));
    }
    store.leaveTombstone(state.id, UNSENT);
    store.storage.setAlarm(host.clock.now());
  });
}

/** The webhooks move to an object of their own, so that the task's id can be used again at once. */
export async function finishDeletion(
  taskId: string,
  failures: number,
  store: Store,
  host: Host,
): Promise<void> {
  const { storage, clock } = host;
  const inTime = (call: () => Promise<void>): Promise<void> =>
    watched(host, LIMITS.deliveryMs / 1000, call);
  const query = "SELECT name FROM texts WHERE piece = 0 ORDER BY rowid";
  try {
    await inTime(() => host.tenant().forget(taskId));
    for (const { name } of storage.exec<{ name: string }>(query)) {
      const text = store.text(name);
      if (text) await inTime(() => host.service("webhooks").adopt(JSON.parse(text)));
      store.texts.delete(name);
    }
  } catch {
    return storage.setAlarm(clock.now() + backoffMs(failures + 1, {}));
  }
  await storage.wipe();
}
