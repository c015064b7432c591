// Reads a folder's files as the documents of a knowledge base. A file's id is its path in the folder.

import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { fail } from "../output.ts";
import { readingOf } from "./documents.ts";
import { READERS } from "./readers.ts";
import type { Content, Reading, Source } from "./source.ts";

const HIDDEN = /^(\.|~\$|node_modules$)/;
const TYPES = Object.keys(READERS).join(", ");

const readerOf = (path: string) => READERS[posix.extname(path).toLowerCase()];
const isHidden = (path: string): boolean => HIDDEN.test(posix.basename(path));
const isFolder = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

export function folderSource(folder: string, baseUrl?: string): Source {
  if (!isFolder(folder)) fail(`${folder} is not a folder, or the URL of a sitemap.`);
  const paths = pathsIn(folder, "", []).sort();
  // A mistyped folder must not empty the knowledge base.
  if (!paths.some((path) => readerOf(path) && !isHidden(path)))
    fail(`${folder} has no file of these types: ${TYPES}.`);
  return {
    // macOS writes accents in a name apart from their letters, and the id must be the same everywhere.
    entries: paths.map((path) => ({
      id: path.normalize(),
      read: () => readFile(folder, path, baseUrl),
    })),
    isComplete: true,
  };
}

/** A hidden folder is listed in place of its files. `above` keeps a link to a parent from looping. */
function pathsIn(root: string, folder: string, above: string[]): string[] {
  const real = realpathSync(join(root, folder));
  if (above.includes(real)) return [];
  return readdirSync(real).flatMap((name) => {
    const path = posix.join(folder, name);
    return !isHidden(path) && isFolder(join(real, name))
      ? pathsIn(root, path, [...above, real])
      : path;
  });
}

export async function readFile(folder: string, path: string, baseUrl?: string): Promise<Reading> {
  const reader = readerOf(path);
  if (isHidden(path)) return { status: "skipped", message: "it is hidden or temporary" };
  if (!reader) return { status: "skipped", message: "files of its type are not read" };
  if (/(^|\/)_drafts\//.test(path)) return { status: "draft" };
  const id = path.normalize();
  return readingOf(id, posix.parse(id).name, async () => {
    const bytes = readFileSync(join(folder, path));
    const content: Content = bytes.length > 0 ? await reader(bytes) : { text: "", format: "text" };
    return { ...content, url: content.url ?? (baseUrl && addressOf(id, content.slug, baseUrl)) };
  });
}

/** Where a generator would publish a file. Markdown becomes a page, and other files keep their names. */
function addressOf(id: string, slug: string | undefined, baseUrl: string): string {
  const page = id.replace(/(?:(?<=^|\/)_?index)?\.(md|markdown|mdx)$/i, "");
  const path =
    slug === undefined
      ? page.split("/").map(encodeURIComponent).join("/")
      : encodeURI(posix.join(slug.startsWith("/") ? "/" : `/${posix.dirname(id)}`, slug))
          .replace(/%25(?=[\dA-F]{2})/gi, "%")
          .slice(1);
  return `${baseUrl.replace(/\/+$/, "")}/${path}`;
}
