// What a sync reads from: a folder or a sitemap, as a series of files or pages.

import { decodeText } from "../../src/config/read.ts";
import type { Document } from "../../src/features/knowledge/document.ts";
import { orFail } from "../output.ts";

/** What became of one file or page. `omissions` names the parts of it that were left out. */
export type Reading =
  | { status: "read"; document: Document; omissions: string[] }
  | { status: "draft" }
  | { status: "skipped" | "failed"; message: string };

export interface Source {
  entries: { id: string; read(): Promise<Reading> }[];
  /** False if a part of the list of entries could not be had, so that nothing may be pruned. */
  isComplete: boolean;
}

/** What a file says of itself. A `slug` is its address under the site's, or under its folder's. */
export type Content = Partial<Pick<Document, "title" | "url">> &
  Pick<Document, "text" | "format"> & { slug?: string; isDraft?: boolean; omissions?: string[] };

export type Reader = (bytes: Uint8Array) => Content | Promise<Content>;

export const textOf = (bytes: Uint8Array): string =>
  orFail(decodeText(bytes)).replace(/\r\n?/g, "\n").trim();
