import { createParser } from "eventsource-parser";
import { parseJson } from "../../run/json.ts";
import { bounded, readChunks, type Watch } from "../transport.ts";
import type { Fetch } from "../view.ts";

/** For the `openai` client, which reads an error's body itself: all of it, and not from Gemini's list. */
export const withPlainErrors =
  (fetch: Fetch): Fetch =>
  async (url, init) => {
    const response = await fetch(url, init);
    if (response.ok) return response;
    const text = await bounded(response).text();
    const parsed = parseJson(text);
    return new Response(parsed.ok ? JSON.stringify([parsed.value].flat()[0]) : text, response);
  };

/**
 * Hands on each event of a reply, until `take` says that it was the last. Returns whether the stream
 * said that it was whole. The client's own reader hides that, and hides keep-alive comments too.
 */
export async function readEvents(
  response: Response,
  watch: Watch,
  take: (event: never) => boolean,
): Promise<boolean> {
  watch.heard();
  // A whole answer is read as a stream of one event.
  if (response.headers.get("content-type")?.includes("json")) {
    take((await bounded(response, watch.heard).json()) as never);
    return true;
  }
  let isWhole = false;
  const decoder = new TextDecoder();
  const parser = createParser({
    onEvent({ data }) {
      if (data.trim()) isWhole ||= data.startsWith("[DONE]") || take(JSON.parse(data) as never);
    },
  });
  await readChunks(response, (bytes) => {
    watch.heard();
    parser.feed(decoder.decode(bytes, { stream: true }));
    return isWhole;
  });
  // Some servers leave out the blank line after their last event.
  if (!isWhole) parser.feed("\n\n");
  return isWhole;
}
