// Reads the pages that a sitemap lists, or an index of sitemaps. A page's id is its address.

import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { XMLParser } from "fast-xml-parser";
import { readPage } from "../../src/features/knowledge/html/index.ts";
import { messageOf } from "../../src/util/json.ts";
import { fail } from "../output.ts";
import { readingOf } from "./documents.ts";
import { DOWNLOAD_BYTES, type Download, download, isOnHost } from "./download.ts";
import { READERS } from "./readers.ts";
import { type Reader, type Reading, type Source, textOf } from "./source.ts";

/** With these, a site that makes up addresses without end cannot keep a sync going. */
const MOST_SITEMAPS = 1000;
const MOST_PAGES = 50_000;

const EXTENSIONS: Record<string, string> = {
  "application/pdf": ".pdf",
  "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
  "text/markdown": ".md",
  "text/plain": ".txt",
  "text/csv": ".csv",
};

export async function sitemapSource(address: string): Promise<Source> {
  const site = URL.parse(address) ?? fail(`${address} is not a URL.`);
  const pages = new Map<string, () => Promise<Reading>>();
  const sitemaps = new Set([site.href]);
  let isComplete = true;
  const elsewhere: Reading = { status: "skipped", message: `it is not on ${site.origin}` };

  for (const sitemap of sitemaps) {
    try {
      const listed = locationsIn(await download(sitemap, site));
      for (const url of listed.pages)
        pages.set(url.href, async () => (isOnHost(url, site) ? readUrl(url, site) : elsewhere));
      for (const url of listed.sitemaps) {
        if (isOnHost(url, site)) sitemaps.add(url.href);
        else pages.set(url.href, async () => elsewhere);
      }
    } catch (thrown) {
      if (sitemap === site.href) fail(`${address}: ${messageOf(thrown)}.`);
      isComplete = false;
      pages.set(sitemap, async () => ({ status: "failed", message: messageOf(thrown) }));
    }
    if (sitemaps.size > MOST_SITEMAPS || pages.size > MOST_PAGES)
      fail(
        `${address} lists over ${MOST_PAGES} pages or ${MOST_SITEMAPS} sitemaps. Give one part of it.`,
      );
  }
  // A sitemap that is broken for a day must not empty the knowledge base.
  if (!pages.keys().some((page) => isOnHost(new URL(page), site)))
    fail(`${address} lists no page on ${site.origin}.`);
  return { entries: Array.from(pages, ([id, read]) => ({ id, read })), isComplete };
}

const parser = new XMLParser({
  removeNSPrefix: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (name) => ["url", "sitemap", "loc"].includes(name),
});

function locationsIn({ bytes, url, type }: Download): { pages: URL[]; sitemaps: URL[] } {
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const text = textOf(isGzip ? gunzipSync(bytes, { maxOutputLength: DOWNLOAD_BYTES }) : bytes);
  const urlsOf = (locations: string[]): URL[] =>
    locations.map((each) =>
      Object.assign(URL.parse(each, url) ?? fail(`it lists "${each}", which is no URL`), {
        hash: "",
      }),
    );
  if (/^https?:\/\//.test(text)) return { pages: urlsOf(text.split(/\s+/)), sitemaps: [] };
  if (!/<(\w+:)?(urlset|sitemapindex)\b/.test(text))
    fail(`it is ${type}, and no sitemap. A site's is often at /sitemap.xml`);
  // A sitemap that was cut short is refused, since its last pages would seem to be gone.
  const { urlset, sitemapindex } = parser.parse(text, true);
  const listedIn = (entries: { loc?: string[] }[] = []): URL[] =>
    urlsOf(entries.flatMap(({ loc }) => loc?.[0] || []));
  return { pages: listedIn(urlset?.url), sitemaps: listedIn(sitemapindex?.sitemap) };
}

async function readUrl(url: URL, site: URL): Promise<Reading> {
  let found: Download;
  try {
    found = await download(url.href, site);
  } catch (thrown) {
    return { status: "failed", message: messageOf(thrown) };
  }
  if (isSignIn(found, url))
    return {
      status: "failed",
      message: `it redirects to ${found.url.split("?")[0]}, which asks for a sign-in`,
    };
  const reader = readerOf(found);
  if (!reader) return { status: "skipped", message: `${found.type} is not read` };
  const name = posix.basename(url.pathname) || url.host;
  return readingOf(url.href, name, async () => ({ ...(await reader(found.bytes)), url: url.href }));
}

/** Whether a page has sent its reader to sign in, which a site does with a redirect and no error. */
function isSignIn({ url, bytes }: Download, asked: URL): boolean {
  const { pathname, searchParams } = new URL(url);
  const [wanted, reached] = [asked.pathname, pathname].map((path) => path.replace(/\/$/, ""));
  if (wanted === reached) return false;
  return (
    /\/(log[-_]?in|sign[-_]?in|sso|auth)(\.\w+)?\/?$/i.test(pathname) ||
    [...searchParams.values()].some((value) => value.endsWith(asked.pathname + asked.search)) ||
    /<input[^<>]+type=["']?password/i.test(bytes.toString("latin1"))
  );
}

function readerOf({ type, charset, url }: Download): Reader | undefined {
  if (!/^(text\/html|application\/xhtml\+xml)$/.test(type))
    return READERS[EXTENSIONS[type] ?? posix.extname(new URL(url).pathname)];
  return (bytes) => {
    const html = charset ? new TextDecoder(charset).decode(bytes) : textOf(bytes);
    // Only the content is sent, since a page's markup changes with each build of its site.
    const { title, markdown } = readPage(html, url);
    return { title, text: markdown, format: "markdown" };
  };
}
