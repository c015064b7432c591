import { createParser, type EventSourceMessage } from "eventsource-parser";
import { isObject, parseExactly, parseJson } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { TooLarge, type Watch } from "../transport.ts";
import { ProviderError } from "./faults.ts";

/** A shape on the wire, in which any field may be missing or null, as providers differ. */
export type Loose<T> = { [K in keyof T]?: T[K] | null };

/** This marker stands for the `[DONE]` with which a stream says that it is complete. */
export const DONE: unique symbol = Symbol("done");

/**
 * Yields the server-sent events of a reply, each parsed as JSON. Only the size of a single event is
 * bounded here, because a long reply's framing is many times its content. `Draft` bounds the rest.
 */
export async function* readEvents<Event>(
  response: Response,
  { heard }: Watch,
): AsyncGenerator<Event | typeof DONE> {
  const arrived: EventSourceMessage[] = [];
  const parser = createParser({
    maxBufferSize: LIMITS.responseBytes,
    onEvent: (message) => message.data.trim() && arrived.push(message),
    onError({ type }) {
      if (type === "max-buffer-size-exceeded") throw new TooLarge();
    },
  });
  const decoder = new TextDecoder();
  // A body that is labelled JSON is a whole answer, unless it turns out to have events.
  let whole = response.headers.get("content-type")?.includes("json") ? "" : undefined;

  heard();
  for await (const bytes of response.body ?? []) {
    heard();
    const text = decoder.decode(bytes, { stream: true });
    parser.feed(text);
    whole = whole === undefined || arrived.length > 0 ? undefined : whole + text;
    if (whole && whole.length > LIMITS.responseBytes) throw new TooLarge();
    for (const message of arrived.splice(0)) yield parsed(message);
  }
  // Some servers leave out the blank line after their last event.
  parser.feed("\n\n");
  for (const message of arrived) yield parsed(message);
  if (whole && parseJson(whole).ok) yield* [parseExactly<Event>(whole), DONE];
}

function parsed<Event>({ event, data }: EventSourceMessage): Event | typeof DONE {
  if (data.startsWith("[DONE]")) return DONE;
  if (event !== "error") return parseExactly(data);
  const value = parseExactly(data);
  throw new ProviderError((isObject(value) && value.error) || value);
}
