import { digest, jsonBytes } from "../../util/text.ts";
import type { Message, Prompt } from "./prompt.ts";

interface Measure {
  hash: string;
  bytes: number;
}

/**
 * A round's prompt reuses the message objects of the round before, so each is measured only once.
 */
const known = new WeakMap<Message, Measure>();

function measureMessage(message: Message): Measure {
  const own = known.get(message) ?? measureText(JSON.stringify(message));
  known.set(message, own);
  return own;
}

const measureText = (text: string): Measure => ({
  hash: digest(text).slice(0, 16),
  bytes: Buffer.byteLength(text),
});

/** A prompt's size as JSON, and a hash that changes if it does, or if the settings do. */
export function measure({ messages, ...rest }: Prompt, settings: unknown): Measure {
  let hashes = JSON.stringify([settings, rest]);
  let bytes = jsonBytes(rest);
  for (const message of messages) {
    const own = measureMessage(message);
    hashes += own.hash;
    bytes += own.bytes + 1;
  }
  return { hash: measureText(hashes).hash, bytes };
}

/** Returns a function that hashes all of a prompt that stands before the message at an index. */
export function prefixHashes({ system, tools, messages }: Prompt): (index: number) => string {
  let first: string | undefined;
  const later: string[] = [];
  return (index) => {
    first ??= measureText(JSON.stringify([system, tools])).hash;
    for (const message of messages.slice(later.length, index)) {
      later.push(measureText((later.at(-1) ?? first) + measureMessage(message).hash).hash);
    }
    return later[index - 1] ?? first;
  };
}
