import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../src/util/json.ts";
import { Failure, fail } from "../output.ts";

/** The protocol of sitemaps allows this much, and no page or manual needs more. */
export const DOWNLOAD_BYTES = 50 * 1024 * 1024;
const TIMEOUT_MS = 30_000;
const MOST_REQUESTS = 6;
const LONGEST_WAIT_SECONDS = 30;

export interface Download {
  /** Where it was found, after any redirects. */
  url: string;
  type: string;
  charset?: string;
  bytes: Buffer;
}

/** A site may move a request from http to https, but not to another host or port. */
export const isOnHost = (url: URL, site: URL): boolean =>
  url.host === site.host && [site.protocol, "https:"].includes(url.protocol);

/** Gets a file from the site. Redirects are followed here, so that none leads to another host. */
export async function download(address: string, site: URL): Promise<Download> {
  let url = new URL(address);
  try {
    for (let requests = 1; ; requests++) {
      const response = await fetch(url, {
        redirect: "manual",
        headers: { "user-agent": "troika-knowledge-sync" },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (response.ok) return await contentOf(response, url);
      await response.body?.cancel();
      const { status, headers } = response;
      const location = status < 400 && headers.get("location");
      const seconds = Number(headers.get("retry-after") ?? 1);
      const mayRetry = status === 429 && seconds <= LONGEST_WAIT_SECONDS;
      if (requests === MOST_REQUESTS || !(location || mayRetry))
        fail(location ? "it redirects too often" : `the site answered ${status}`);
      if (location) url = new URL(location, url);
      else await sleep(seconds * 1000);
      if (!isOnHost(url, site)) fail(`it redirects to ${url}, which is not on ${site.origin}`);
    }
  } catch (thrown) {
    if (thrown instanceof Failure) throw thrown;
    return fail(`it could not be fetched: ${messageOf((thrown as Error).cause ?? thrown)}`);
  }
}

async function contentOf({ headers, body }: Response, url: URL): Promise<Download> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > DOWNLOAD_BYTES) fail("it is over 50 MiB");
    chunks.push(chunk);
  }
  const stated = headers.get("content-type")?.toLowerCase() ?? "text/html";
  return {
    url: url.href,
    type: stated.replace(/\s*;.*/, ""),
    charset: /charset="?([\w-]+)/.exec(stated)?.[1],
    bytes: Buffer.concat(chunks),
  };
}
