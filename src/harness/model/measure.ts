import { digest, jsonBytes } from "../../run/text.ts";
import type { Message, Prompt } from "./prompt.ts";

interface Measure {
  hash: string;
  bytes: number;
}

/** A round's prompt has the very messages of the round before, so each is measured once. */
const known = new WeakMap<Message, Measure>();

/** A prompt's size as JSON, and a hash that changes if it does, or if the settings do. */
export function measure({ messages, ...rest }: Prompt, settings: unknown): Measure {
  let hashes = JSON.stringify([settings, rest]);
  let bytes = jsonBytes(rest);
  for (const message of messages) {
    const own = known.get(message) ?? measureText(JSON.stringify(message));
    known.set(message, own);
    hashes += own.hash;
    bytes += own.bytes + 1;
  }
  return { hash: measureText(hashes).hash, bytes };
}

const measureText = (text: string): Measure => ({
  hash: digest(text).slice(0, 16),
  bytes: Buffer.byteLength(text),
});
