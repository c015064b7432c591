// Reads a folder's files as the documents of a knowledge base.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, extname, join, sep } from "node:path";
import { decodeText, parseYaml } from "../../src/config/read.ts";
import { parseShape } from "../../src/config/shape.ts";
import type { Document } from "../../src/features/knowledge/document.ts";
import { documentSchema } from "../../src/features/knowledge/document.ts";
import { error, isObject, messageOf, ok, type Result } from "../../src/util/json.ts";
import { fail, orFail } from "../output.ts";

/** What a file says of itself. A draft is not to be published. */
type Content = Partial<Document> & { text: string; isDraft?: boolean };

const READERS: Record<string, (bytes: Uint8Array) => Content | Promise<Content>> = {
  ".md": markdown,
  ".markdown": markdown,
  ".mdx": markdown,
  ".html": html,
  ".htm": html,
  ".txt": (bytes) => ({ text: textOf(bytes), format: "text" }),
  ".pdf": pdf,
};

/** A file's id is its path in the folder. Hidden files, and those of other types, are passed over. */
export function idsIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    fail(`${folder} is not a folder.`);
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((path) => path.split(sep).join("/"))
    .filter((id) => extname(id).toLowerCase() in READERS && !/(^|\/)(\.|node_modules\/)/.test(id))
    .filter((id) => !statSync(join(folder, id), { throwIfNoEntry: false })?.isDirectory())
    .sort();
}

/** Reads one file. A draft gives no document. */
export async function documentIn(
  folder: string,
  id: string,
  baseUrl?: string,
): Promise<Result<Document | undefined>> {
  const extension = extname(id);
  try {
    const { isDraft, ...content } = await (READERS[extension.toLowerCase()] ?? markdown)(
      readFileSync(join(folder, id)),
    );
    if (isDraft) return ok(undefined);
    const path = content.format === "markdown" ? id.slice(0, -extension.length) : id;
    const address =
      baseUrl &&
      `${baseUrl.replace(/\/+$/, "")}/${path.split("/").map(encodeURIComponent).join("/")}`;
    const parsed = parseShape(documentSchema, {
      ...content,
      // macOS writes accents in a name apart from their letters, and the id must be the same everywhere.
      id: id.normalize(),
      title: content.title?.trim() || basename(id, extension).normalize(),
      url: content.url ?? address,
    });
    if ("value" in parsed) return ok(parsed.value);
    return error(parsed.issues.map(({ path, message }) => `${path}: ${message}`).join("; "));
  } catch (thrown) {
    return error(messageOf(thrown));
  }
}

const textOf = (bytes: Uint8Array): string =>
  orFail(decodeText(bytes)).replace(/\r\n?/g, "\n").trim();

function markdown(bytes: Uint8Array): Content {
  const whole = textOf(bytes);
  const [head = "", yaml = ""] =
    /^---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/.exec(whole) ?? [];
  // The extra line keeps the numbers in an error those of the file.
  const parsed = parseYaml(`\n${yaml}`);
  if (!parsed.ok) fail(`in its front matter, ${parsed.message}`);
  // Text between two rules is no front matter.
  const matter = isObject(parsed.value) ? parsed.value : undefined;
  const text = (matter || parsed.value === null ? whole.slice(head.length) : whole).trim();
  return {
    text,
    format: "markdown",
    title: matter?.title?.toString() ?? /^# +(.+)/m.exec(text)?.[1]?.trim(),
    url: matter?.url?.toString(),
    isDraft: matter?.draft === true,
  };
}

async function html(bytes: Uint8Array): Promise<Content> {
  const { titleOf } = await import("../../src/features/knowledge/html.ts");
  const text = textOf(bytes);
  return { text, format: "html", title: titleOf(text) };
}

async function pdf(bytes: Uint8Array): Promise<Content> {
  const { extractText, getDocumentProxy, getMeta } = await import("unpdf");
  const file = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const text = (await extractText(file)).text.join("\n\n").trim();
  if (!text) fail("it has no text. If it is a scan, put it through text recognition first");
  return { text, format: "text", title: (await getMeta(file)).info.Title };
}
