import { z } from "zod";
import { readAll } from "../../../harness/transport.ts";
import { catching } from "../../../util/json.ts";
import { LIMITS } from "../../../util/limits.ts";
import type { ChannelFile, ReceivedFile } from "../type.ts";
import type { ChatwootContext } from "./index.ts";

export const attachmentSchema = z.object({
  data_url: z.string().nullish(),
  coordinates_lat: z.number().nullish(),
  coordinates_long: z.number().nullish(),
  fallback_title: z.string().nullish(),
});

type Attachment = z.infer<typeof attachmentSchema>;

/** Chatwoot waits five seconds for its answer, and the message must be stored by then. */
const DOWNLOAD_MS = 3000;
const MOST_REDIRECTS = 3;

/** A place or a contact's card is no file, and is put into words. */
export function placeIn({
  coordinates_lat: latitude,
  coordinates_long: longitude,
  fallback_title: title,
}: Attachment): string {
  return [title, latitude && `(${latitude}, ${longitude})`].filter(Boolean).join(" ");
}

export function downloadAll(
  attachments: Attachment[],
  context: ChatwootContext,
): Promise<ReceivedFile[]> {
  const urls = attachments.flatMap(({ data_url: address }) => URL.parse(address ?? "") ?? []);
  return Promise.all(
    urls.map(async (url, index) => {
      const last = url.pathname.split("/").at(-1) || "file";
      const decoded = catching(() => decodeURIComponent(last));
      const name = decoded.ok ? decoded.value : last;
      const content =
        index < LIMITS.messageFiles
          ? await download(url, context).catch(() => undefined)
          : undefined;
      return { name, type: "", ...content };
    }),
  );
}

/** A sender may choose the address of some attachments, so only Chatwoot's own are fetched. It redirects those to its storage. */
async function download(
  first: URL,
  { settings, fetch }: ChatwootContext,
): Promise<Omit<ChannelFile, "name"> | undefined> {
  const { origin } = new URL(settings.url);
  const signal = AbortSignal.timeout(DOWNLOAD_MS);
  let url = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    if (url.origin !== origin && (redirects === 0 || url.protocol !== "https:")) break;
    const response = await fetch(url, { signal });
    if (response.ok)
      return { type: response.headers.get("content-type") ?? "", data: await readAll(response) };
    await response.body?.cancel();
    const location = response.headers.get("location");
    if (!location) break;
    url = new URL(location, url);
  }
  return undefined;
}
