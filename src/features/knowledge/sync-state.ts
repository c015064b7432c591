import type { Storage } from "../../util/platform.ts";
import {
  type Conflict,
  type Document,
  hashOfDocument,
  type Listed,
  type SyncRequest,
  type SyncResult,
} from "./document.ts";

/** A document's hash as it is stored, and as a sync last sent it. Either may be absent. */
type Hashes = { stored?: string; synced?: string };

/** `forgotten` lists the sources that are gone, whether or not their documents already were. */
export type SyncPlan = SyncResult & { forgotten: string[] };

/**
 * What each source held at the last sync. A row outlives a document that staff remove, which is how
 * a later sync knows to leave it out.
 */
export class SyncState {
  readonly #exec: Storage["exec"];

  constructor({ exec }: Storage) {
    this.#exec = exec;
    exec("CREATE TABLE IF NOT EXISTS synced (id TEXT PRIMARY KEY, hash TEXT) WITHOUT ROWID");
  }

  plan({ documents, remove, force }: SyncRequest): SyncPlan {
    const plan: SyncPlan = { saved: [], removed: [], conflicts: [], forgotten: [] };
    const mayChange = (id: string, hashes: Hashes, wanted?: string): boolean => {
      const reason = force ? undefined : conflictOf(hashes, wanted);
      if (reason) plan.conflicts.push({ id, reason });
      return !reason;
    };
    for (const document of documents) {
      const { id } = document;
      const [hashes, wanted] = [this.#hashesOf(id), hashOfDocument(document)];
      if (wanted !== hashes.synced && mayChange(id, hashes, wanted)) plan.saved.push(id);
    }
    for (const id of new Set(remove)) {
      const hashes = this.#hashesOf(id);
      if (!mayChange(id, hashes)) continue;
      plan.forgotten.push(id);
      if (hashes.stored) plan.removed.push(id);
    }
    return plan;
  }

  record(document: Document): void {
    this.#exec("REPLACE INTO synced VALUES (?, ?)", document.id, hashOfDocument(document));
  }

  forget(ids: string[]): void {
    for (const id of ids) this.#exec("DELETE FROM synced WHERE id = ?", id);
  }

  withSource<Shown extends Listed>(document: Shown): Shown {
    return { ...document, sourceHash: this.#hashIn("synced", document.id) };
  }

  #hashesOf(id: string): Hashes {
    return { stored: this.#hashIn("documents", id), synced: this.#hashIn("synced", id) };
  }

  #hashIn(table: "documents" | "synced", id: string): string | undefined {
    return this.#exec<{ hash: string }>(`SELECT hash FROM ${table} WHERE id = ?`, id)[0]?.hash;
  }
}

/** A change loses nothing if the document is as the last sync left it, or is already as wanted. */
function conflictOf({ stored, synced }: Hashes, wanted?: string): Conflict["reason"] | undefined {
  if (stored === synced || stored === wanted) return undefined;
  if (!stored) return "removed";
  return synced ? "edited" : "unsynced";
}
