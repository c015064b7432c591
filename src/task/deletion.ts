// A task is deleted in two steps. Its content goes at once, and leaves a tombstone. The alarm then hands
// on what others must still get, and frees the storage.

import { nodeAt } from "../graph/node.ts";
import { watched } from "../harness/transport.ts";
import { isKind } from "../run/events.ts";
import type { Run } from "../run/tree.ts";
import { lineage } from "../run/tree.ts";
import { backoffMs } from "../util/backoff.ts";
import { LIMITS } from "../util/limits.ts";
import { openAsks } from "./commands/answer.ts";
import type { Host } from "./host.ts";
import { withdraw } from "./intake.ts";
import type { Journal } from "./journal/journal.ts";
import type { Store } from "./journal/store.ts";
import { auditEntryAt, auditEntryOf } from "./outbox/audit.ts";
import { sinksOf } from "./outbox/outbox.ts";
import { waitingSince } from "./views/inbox.ts";

export interface Deletion {
  /** The task's user is being erased, so nothing more of theirs may be sent. */
  dropsWebhooks?: boolean;
  /** It is deleted only if it is this user's. A list of their tasks may name one that is not. */
  user?: string;
  /** Who deletes it. It is absent if retention does. */
  by?: string;
  /**
   * Retention deletes it. No request will come again, so the task deletes itself once it has undone
   * its work.
   */
  isExpired?: true;
}

/** The names of the texts that hold what a deleted task has yet to send begin with this, and then name their sink. */
const UNSENT = "unsent ";
const UNSENT_AUDIT = `${UNSENT}audit`;

/**
 * Cancels a turn that must undo its work before its task can go. Returns whether the deletion must wait,
 * for that or for a write whose outcome is not known.
 */
export function windDown(
  journal: Journal,
  { by, isExpired, dropsWebhooks: isErasure }: Deletion,
): boolean {
  const { tree, state, config } = journal;
  if (!tree) return false;
  // A node notes its undo only as it ends, so one that is still open may have something to undo too.
  const hasUndo = ({ spec }: Run): boolean =>
    isKind(spec, "node") && Boolean(nodeAt(spec, config)?.undo);
  const mustUndo =
    state.shared.undos.length > 0 ||
    tree.writing.values().some((run) => lineage(run).some(hasUndo));
  if (!mustUndo && !tree.hasUnsettledWrite) return false;
  if (!mustUndo && !isErasure) return true;
  withdraw(journal);
  if (!tree.root.stop || state.paused || isExpired)
    journal.append({ type: "task.cancelled", by, isExpired });
  return true;
}

/**
 * Whether the task waits for nobody but its user, so that retention may delete it. A trial's asks
 * for staff do not count, since they reach no Inbox.
 */
export function isAbandoned(journal: Journal): boolean {
  const { tree, state, status } = journal;
  if (state.paused || state.isHeld || (waitingSince(journal) && !state.trial)) return false;
  const asks = openAsks(journal);
  const waitsForUser =
    asks.length > 0 && asks.every(({ ask }) => ask.for === "user" || state.trial);
  return !tree || (status === "waiting" && waitsForUser);
}

export function leaveTombstone(journal: Journal, { dropsWebhooks, by }: Deletion): void {
  const { store, host, state } = journal;
  const unsent = (sink: string): string[] =>
    store.storage
      .exec<{ payload: string }>("SELECT payload FROM outbox WHERE sink = ? ORDER BY seq", sink)
      .map(({ payload }) => payload);
  const entries = [
    ...unsent("audit").map((seq) => auditEntryAt(Number(seq), journal)),
    auditEntryOf(
      { action: "task.deleted", by: by ?? null },
      { at: journal.now(), seq: state.seq + 1 },
      journal,
    ),
  ];
  store.storage.transaction(() => {
    store.texts.add(UNSENT_AUDIT, JSON.stringify(entries));
    for (const [sink, { handOver }] of Object.entries(sinksOf(journal.features))) {
      if (!handOver || (dropsWebhooks && handOver.isPersonal)) continue;
      for (const [index, payload] of unsent(sink).entries()) {
        const packed = handOver.pack(JSON.parse(payload), journal);
        if (packed) store.texts.add(`${UNSENT}${sink} ${index}`, JSON.stringify(packed));
      }
    }
    store.leaveTombstone(state.id, UNSENT);
    store.storage.setAlarm(host.clock.now());
  });
}

/** Drops what a task which is deleted already has yet to tell others of its user. */
export function dropPersonal({ storage, configs }: Host): void {
  for (const [sink, { handOver }] of Object.entries(sinksOf(configs.extensions.features)))
    if (handOver?.isPersonal)
      storage.exec("DELETE FROM texts WHERE name LIKE ?", `${UNSENT}${sink} %`);
}

export async function finishDeletion(
  taskId: string,
  failures: number,
  store: Store,
  host: Host,
): Promise<void> {
  const { storage, clock } = host;
  const deliver = (call: () => Promise<void>): Promise<void> =>
    watched(host, LIMITS.deliveryMs / 1000, call);
  const sinks = sinksOf(host.configs.extensions.features);
  const query = "SELECT name FROM texts WHERE piece = 0 ORDER BY rowid";
  try {
    await deliver(() => host.tenant().forget(taskId));
    for (const { name } of storage.exec<{ name: string }>(query)) {
      const text = store.text(name);
      const [, sink] = name.split(" ") as [string, string];
      const handOn = async (unsent: string): Promise<void> =>
        name === UNSENT_AUDIT
          ? host.tenant().addToAudit(JSON.parse(unsent))
          : sinks[sink]?.handOver?.deliver(JSON.parse(unsent) as never, host);
      if (text) await deliver(() => handOn(text));
      store.texts.delete(name);
    }
  } catch {
    return storage.setAlarm(clock.now() + backoffMs(failures + 1, {}));
  }
  await storage.wipe();
}
