import { createParser } from "eventsource-parser";
import { parseJson } from "../../run/json.ts";
import { bounded, readChunks, type Watch } from "../transport.ts";
import type { Fetch } from "../view.ts";
import { InStreamError } from "./faults.ts";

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
  let isWhole = false;
  const parser = createParser({
    onEvent({ event, data }) {
      if (isWhole || !data.trim()) return;
      const parsed = data.startsWith("[DONE]") ? undefined : JSON.parse(data);
      if (event === "error") throw new InStreamError(parsed?.error ?? parsed);
      isWhole = parsed === undefined || take(parsed as never);
    },
  });
  // What is labelled JSON may be a whole answer, which is one event, or a stream all the same.
  const mayBeJson = response.headers.get("content-type")?.includes("json");
  const decoder = new TextDecoder();
  let all = "";
  await readChunks(response, (bytes) => {
    const text = decoder.decode(bytes, { stream: true });
    if (mayBeJson) all += text;
    watch.heard();
    parser.feed(text);
    return isWhole;
  });
  // Some servers leave out the blank line after their last event.
  parser.feed("\n\n");
  const answer = mayBeJson ? parseJson(all) : undefined;
  if (answer?.ok) take(answer.value as never);
  return isWhole || Boolean(answer?.ok);
}
