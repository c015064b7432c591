import { Buffer } from "node:buffer";
import type { Context } from "hono";
import { decodeText, parseYaml } from "../config/read.ts";
import { isObject, type Json, parseJson, type Result } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { reject } from "./errors.ts";
import type { Places, Uploads } from "./uploads.ts";

export interface BodyText {
  text: string;
  isYaml: boolean;
}

/**
 * A body that is too large is still read up to this many times its limit, because a client that is
 * cut off while it sends sees a broken connection and not the error.
 */
const DRAINED_TIMES = { plain: 8, upload: 2 };

/** A request's body as JSON, with the text that it was read from. An empty one has neither. */
export async function readBody(
  c: Context,
  { yaml: mayBeYaml = false, files }: { yaml?: boolean; files?: Places },
  uploads: Uploads,
): Promise<{ value?: Json; source?: BodyText }> {
  const bytes = await readBytes(c, files && uploads);
  if (bytes.length === 0) return {};

  const isYaml = mayBeYaml && /ya?ml/i.test(c.req.header("content-type") ?? "");
  const text = decodeText(bytes);
  // A number that is too long for a config is not made text, since the config's check reports it.
  const parse = (json: string): Result<Json> => parseJson(json, mayBeYaml ? JSON.parse : undefined);
  const parsed = text.ok ? (isYaml ? parseYaml : parse)(text.value) : text;
  if (parsed.ok && text.ok) {
    const { value } = parsed;
    if (!files) return { value, source: { text: text.value, isYaml } };
    const fileBytes = isObject(value) ? uploads.setAside(files(value)) : 0;
    if (bytes.length - fileBytes <= LIMITS.requestBytes) return { value };
    reject("too_large", fileBytes > 0 ? "Beside its files, the body is over 1 MiB." : OVER.plain);
  }
  if (bytes.length > LIMITS.requestBytes) reject("too_large", OVER.plain);
  const problem = parsed.ok ? "" : parsed.message;
  const hint = mayBeYaml && !isYaml ? " For YAML, send Content-Type: application/yaml." : "";
  const message = `The body is not valid ${isYaml ? "YAML" : "JSON"}: ${problem}.${hint}`;
  return reject("invalid", message, [{ path: "", message: problem }]);
}

const OVER = { plain: "The body is over 1 MiB.", upload: "The body is over 12 MiB." };

/** With `uploads`, the body may be larger, and then waits for room in the isolate. */
export async function readBytes(c: Context, uploads?: Uploads): Promise<Uint8Array> {
  const kind = uploads ? "upload" : "plain";
  const most = uploads ? LIMITS.uploadBytes : LIMITS.requestBytes;
  const stated = Number(c.req.header("content-length") ?? most);
  const reader = c.req.raw.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  while (reader && size <= most * DRAINED_TIMES[kind]) {
    const isLarge = uploads && size > LIMITS.requestBytes && stated <= most;
    const { value } = await (isLarge ? uploads.pace(reader, stated) : reader.read());
    if (!value) break;
    size += value.byteLength;
    if (size <= most && stated <= most) chunks.push(value);
  }
  if (size > most) reject("too_large", OVER[kind]);
  return Buffer.concat(chunks);
}
