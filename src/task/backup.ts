// What a backup takes of a task, and what becomes of the task when it is restored.

import type { Feature } from "../run/feature.ts";
import type { Stores } from "../util/dump.ts";
import type { Journal } from "./journal/journal.ts";
import { CHECKPOINTS, SNAPSHOT } from "./journal/names.ts";
import { sinksOf } from "./outbox/outbox.ts";

/**
 * A large task is copied in several pieces while it goes on. Events and texts are only ever added, so the copy is whole
 * if the journal comes after the tables that point into it, and the texts after the journal.
 */
const OWN: Stores = {
  copied: ["meta", "requests", "sent", "outbox", "journal", "texts"],
  // These are the index with which an agent recalls what was compacted.
  left: ["passages", "vectors", "batches"],
  afterRestore: [
    "DELETE FROM meta WHERE key IN ('leases', 'crashes')",
    // These were copied after the journal, so they may know of events that it lacks.
    `DELETE FROM texts WHERE name = '${SNAPSHOT}' OR name LIKE '${CHECKPOINTS} %'`,
  ],
};

export const storesOfTask = (features: readonly Feature[]): Stores[] => [
  OWN,
  ...features.flatMap(({ storesInTask }) => storesInTask ?? []),
];

/** What had yet to be sent outside may have been sent since the backup, so it is given up. */
export function settleRestored(journal: Journal): void {
  const { exec } = journal.store.storage;
  const sinks = sinksOf(journal.features);
  const failure = {
    error: "The deployment was restored from a backup, so this may not have been sent.",
    attempts: 0,
    givesUp: true,
  };
  const unsent = exec<{ sink: string; payload: string }>(
    "SELECT sink, payload FROM outbox ORDER BY seq",
  ).filter(({ sink }) => sinks[sink]?.isOutward);
  for (const { sink, payload } of unsent)
    sinks[sink]?.afterTry?.(JSON.parse(payload), failure, journal);
  for (const feature of journal.features) feature.afterRestore?.(journal);
  journal.commit(() => {});
  for (const { sink, payload } of unsent)
    exec("DELETE FROM outbox WHERE sink = ? AND payload = ?", sink, payload);
}
