import type { Document, DocumentPage } from "../../src/features/knowledge/document.ts";
import { hashOfDocument } from "../../src/features/knowledge/document.ts";
import { LIMITS } from "../../src/util/limits.ts";
import { jsonBytes } from "../../src/util/text.ts";
import type { Client } from "../client.ts";
import { fail, orFail } from "../output.ts";
import { documentIn, idsIn } from "./documents.ts";

export interface SyncOptions {
  prune?: boolean;
  baseUrl?: string;
  onProgress?(filesDone: number, files: number): void;
}

export interface Synced {
  sent: number;
  unchanged: number;
  removed: number;
  /** These documents have no file, and were not removed. */
  withoutFile: number;
  problems: { file: string; message: string }[];
}

/** A request has this many documents at most, so that progress shows. */
const BATCH = 100;
const BATCH_BYTES = LIMITS.requestBytes - 100;

export const pathOfBase = (name: string): string => `knowledge/${encodeURIComponent(name)}`;

/** Makes a knowledge base match a folder. A file that cannot be read leaves its document as it is. */
export async function sync(
  client: Client,
  name: string,
  folder: string,
  options: SyncOptions = {},
): Promise<Synced> {
  const ids = idsIn(folder);
  // A mistyped folder must not empty the knowledge base.
  if (ids.length === 0) fail(`${folder} has no Markdown, HTML, text or PDF file.`);
  const path = `${pathOfBase(name)}/documents`;
  const unmatched = await hashesAt(client, path);
  const synced: Synced = { sent: 0, unchanged: 0, removed: 0, withoutFile: 0, problems: [] };

  let batch = { documents: [] as Document[], bytes: 0 };
  async function send(filesDone: number): Promise<void> {
    const { documents } = batch;
    if (documents.length > 0) orFail(await client.request("POST", path, { body: { documents } }));
    synced.sent += documents.length;
    batch = { documents: [], bytes: 0 };
    options.onProgress?.(filesDone, ids.length);
  }

  for (const [index, file] of ids.entries()) {
    const read = await documentIn(folder, file, options.baseUrl);
    if (read.ok && !read.value) continue;
    const stored = unmatched.get(file.normalize());
    unmatched.delete(file.normalize());
    const document = read.ok ? read.value : undefined;
    const bytes = jsonBytes(document ?? null) + 1;
    if (!document || bytes > BATCH_BYTES) {
      synced.problems.push({
        file,
        message: read.ok ? "its text is over 1 MiB. Split it" : read.message,
      });
    } else if (hashOfDocument(document) === stored) {
      synced.unchanged++;
    } else {
      if (batch.documents.length === BATCH || batch.bytes + bytes > BATCH_BYTES) await send(index);
      batch.documents.push(document);
      batch.bytes += bytes;
    }
  }
  await send(ids.length);

  if (!options.prune) return { ...synced, withoutFile: unmatched.size };
  for (const id of unmatched.keys())
    orFail(await client.request("DELETE", `${path}/${encodeURIComponent(id)}`));
  return { ...synced, removed: unmatched.size };
}

async function hashesAt(client: Client, path: string): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  let cursor: string | undefined;
  do {
    const page = orFail(
      await client.request<DocumentPage>("GET", path, { query: { cursor, limit: 1000 } }),
    );
    for (const { id, hash } of page.documents) hashes.set(id, hash);
    cursor = page.cursor ?? undefined;
  } while (cursor);
  return hashes;
}
