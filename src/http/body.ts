import type { Context } from "hono";
import { decodeText, parseYaml } from "../config/read.ts";
import { type Json, parseJson, type Result } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { reject } from "./errors.ts";

export interface Source {
  text: string;
  isYaml: boolean;
}

/**
 * A body that is too large is still read up to this size, because a client that is cut off while it
 * sends sees a broken connection and not the error.
 */
const DRAINED_BYTES = 8 * LIMITS.requestBytes;

/** A request's body as JSON, with the text that it was read from. An empty one has neither. */
export async function readBody(
  c: Context,
  mayBeYaml = false,
): Promise<{ value?: Json; source?: Source }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of c.req.raw.body ?? []) {
    size += chunk.byteLength;
    if (size <= LIMITS.requestBytes) chunks.push(chunk);
    else if (size > DRAINED_BYTES) break;
  }
  if (size > LIMITS.requestBytes) reject("too_large", "The body is over 1 MiB.");
  if (size === 0) return {};

  const isYaml = mayBeYaml && /ya?ml/i.test(c.req.header("content-type") ?? "");
  const text = decodeText(await new Blob(chunks).arrayBuffer());
  // A number that is too long for a config is not made text, since the config's check reports it.
  const parse = (json: string): Result<Json> => parseJson(json, mayBeYaml ? JSON.parse : undefined);
  const parsed = text.ok ? (isYaml ? parseYaml : parse)(text.value) : text;
  if (parsed.ok && text.ok) return { value: parsed.value, source: { text: text.value, isYaml } };
  const problem = parsed.ok ? "" : parsed.message;
  const hint = mayBeYaml && !isYaml ? " For YAML, send Content-Type: application/yaml." : "";
  const message = `The body is not valid ${isYaml ? "YAML" : "JSON"}: ${problem}.${hint}`;
  return reject("invalid", message, [{ path: "", message: problem }]);
}
