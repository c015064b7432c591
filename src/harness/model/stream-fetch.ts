import { parseJson } from "../../run/json.ts";
import { bounded, type Watch } from "../transport.ts";
import type { Fetch } from "../view.ts";

/** A `fetch` for the `openai` client that sees what the client hides. */
export function streamFetch(fetch: Fetch, watch: Watch, onDone: () => void): Fetch {
  const decoder = new TextDecoder();
  let tail = "";
  const onBytes = (bytes: Uint8Array): void => {
    watch.heard();
    tail = (tail + decoder.decode(bytes.subarray(-64))).slice(-64);
    if (/(^|\n)data: ?\[DONE\]/.test(tail)) onDone();
  };
  return async (url, init) => {
    const response = bounded(await fetch(url, init), onBytes);
    watch.heard();
    if (!response.headers.get("content-type")?.includes("json")) return response;

    const text = await response.text();
    const parsed = parseJson(text);
    if (!parsed.ok) return new Response(text, response);
    // Gemini wraps its errors in a list. A whole answer is read as a stream of one chunk.
    const body = JSON.stringify([parsed.value].flat()[0]);
    if (response.ok) onDone();
    return new Response(response.ok ? `data: ${body}\n\n` : body, response);
  };
}
