import type { Context } from "hono";
import { decodeText, parseYaml } from "../config/read.ts";
import { type Json, parseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { reject } from "./errors.ts";

/**
 * A body that is too large is still read up to this size, because a client that is cut off while it
 * sends sees a broken connection and not the error.
 */
const DRAINED_BYTES = 8 * LIMITS.requestBytes;

/** A request's body as JSON, with its text if that was YAML. An empty one has neither. */
export async function readBody(
  c: Context,
  mayBeYaml = false,
): Promise<{ value?: Json; yaml?: string }> {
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
  const parsed = text.ok ? (isYaml ? parseYaml : parseJson)(text.value) : text;
  if (parsed.ok) return { value: parsed.value, yaml: isYaml && text.ok ? text.value : undefined };
  const hint = mayBeYaml && !isYaml ? " For YAML, send Content-Type: application/yaml." : "";
  const message = `The body is not valid ${isYaml ? "YAML" : "JSON"}: ${parsed.message}.${hint}`;
  return reject("invalid", message, [{ path: "", message: parsed.message }]);
}
