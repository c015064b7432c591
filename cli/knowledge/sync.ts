import pLimit from "p-limit";
import type {
  Conflict,
  Document,
  DocumentPage,
  Listed,
  SyncRequest,
  SyncResult,
} from "../../src/features/knowledge/document.ts";
import { hashOfDocument } from "../../src/features/knowledge/document.ts";
import { jsonBytes } from "../../src/util/text.ts";
import type { Client } from "../client.ts";
import { orFail } from "../output.ts";
import { BATCH_BYTES } from "./documents.ts";
import type { Source } from "./source.ts";

export interface SyncOptions {
  prune?: boolean;
  force?: boolean;
  baseUrl?: string;
  onProgress?(filesDone: number, files: number): void;
}

type Notice = { file: string; message: string };

export interface Synced {
  sent: number;
  unchanged: number;
  removed: number;
  /** These documents have no file, and were not removed. */
  withoutFile: number;
  /** These could not be read, and their documents stay. */
  problems: Notice[];
  conflicts: Notice[];
  /** These were passed over: drafts, empty files, and files of other types. */
  skipped: Notice[];
  /** These were read only in part. */
  partial: Notice[];
  /** The ids of the documents that were removed. */
  removedIds: string[];
}

/** A request has this many documents at most, so that progress shows. */
const BATCH = 100;
/** A site is asked for this many pages at a time. */
const READS_AT_ONCE = 4;

const CONFLICTS: Record<Conflict["reason"], string> = {
  edited: "its source has changed, but it was also edited in the console",
  removed: "its source has changed, but it was removed in the console",
  unsynced: "it differs from its source, and may have been written or edited in the console",
};

export const pathOfBase = (name: string): string => `knowledge/${encodeURIComponent(name)}`;

/** Brings a knowledge base up to date with a folder or a sitemap. The base itself decides what is a conflict. */
export async function sync(
  client: Client,
  name: string,
  location: string,
  options: SyncOptions = {},
): Promise<Synced> {
  const stored = await documentsAt(client, `${pathOfBase(name)}/documents`);
  const { entries, isComplete } = await sourceAt(location, options.baseUrl);
  const synced: Synced = {
    sent: 0,
    unchanged: 0,
    removed: 0,
    withoutFile: 0,
    problems: [],
    conflicts: [],
    skipped: [],
    partial: [],
    removedIds: [],
  };

  async function send(change: Partial<SyncRequest>): Promise<void> {
    const body = { force: options.force, ...change };
    const { saved, removed, conflicts } = orFail(
      await client.request<SyncResult>("POST", `${pathOfBase(name)}/sync`, { body }),
    );
    synced.sent += saved.length;
    if (change.documents)
      synced.unchanged += change.documents.length - saved.length - conflicts.length;
    synced.removedIds.push(...removed);
    synced.conflicts.push(
      ...conflicts.map(({ id, reason }) => ({ file: id, message: CONFLICTS[reason] })),
    );
  }

  const limit = pLimit(READS_AT_ONCE);
  for (let start = 0; start < entries.length; start += BATCH) {
    const some = entries.slice(start, start + BATCH);
    const readings = await limit.map(some, async ({ id, read }) => ({
      file: id,
      ...(await read()),
    }));
    const changed: Document[] = [];
    const drafts: string[] = [];
    for (const reading of readings) {
      const { file } = reading;
      if (reading.status === "read") {
        const { document, omissions } = reading;
        if (omissions.length > 0)
          synced.partial.push({ file, message: `left out: ${omissions.join("; ")}` });
        if (hashOfDocument(document) === stored.get(file)?.sourceHash) synced.unchanged++;
        else changed.push(document);
      } else if (reading.status === "draft") {
        drafts.push(file);
        synced.skipped.push({ file, message: "it is a draft" });
      } else {
        const notices = reading.status === "failed" ? synced.problems : synced.skipped;
        notices.push({ file, message: reading.message });
      }
      stored.delete(file);
    }
    for (const documents of batchesOf(changed)) await send({ documents });
    for (const remove of batchesOf(drafts)) await send({ remove });
    options.onProgress?.(start + some.length, entries.length);
  }

  if (options.prune && isComplete) {
    for (const gone of batchesOf([...stored.values()])) {
      const [fromSources, others] = [
        gone.filter((each) => each.sourceHash),
        gone.filter((each) => !each.sourceHash),
      ];
      if (fromSources.length > 0) await send({ remove: fromSources.map(({ id }) => id) });
      // Pruning asks for these to go too, and they have no source to conflict with.
      if (others.length > 0) await send({ remove: others.map(({ id }) => id), force: true });
    }
  } else if (isComplete) synced.withoutFile = stored.size;
  return { ...synced, removed: synced.removedIds.length };
}

/** A line for each file that needs somebody's attention. */
export const noticesOf = ({ skipped, partial, problems, conflicts }: Synced): string[] => [
  ...skipped.map(({ file, message }) => `${file}: skipped: ${message}`),
  ...partial.map(({ file, message }) => `${file}: ${message}`),
  ...problems.map(({ file, message }) => `${file}: ${message}`),
  ...conflicts.map(({ file, message }) => `${file}: conflict: ${message}`),
];

/** The readers are loaded here, so that other commands start without them. */
async function sourceAt(location: string, baseUrl?: string): Promise<Source> {
  if (/^https?:\/\//i.test(location)) return (await import("./sitemap.ts")).sitemapSource(location);
  return (await import("./folder.ts")).folderSource(location, baseUrl);
}

function* batchesOf<Item>(items: Item[]): Generator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for (const item of items) {
    const size = jsonBytes(item) + 1;
    if (batch.length === BATCH || bytes + size > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(item);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

async function documentsAt(client: Client, path: string): Promise<Map<string, Listed>> {
  const documents = new Map<string, Listed>();
  let cursor: string | undefined;
  do {
    const page = orFail(
      await client.request<DocumentPage>("GET", path, { query: { cursor, limit: 1000 } }),
    );
    for (const document of page.documents) documents.set(document.id, document);
    cursor = page.cursor ?? undefined;
  } while (cursor);
  return documents;
}
