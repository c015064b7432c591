import { catching, isTooDeep, type Json } from "../../util/json.ts";
import { readAll } from "../transport.ts";

const TEXT_TYPE = /^text\/|json|xml|yaml|csv|javascript|urlencoded/;

/** A response's body as a model can use it: JSON, text, or a description of what it is. */
export async function readBody(response: Response): Promise<Json> {
  const bytes = await readAll(response);
  if (bytes.length === 0) return null;
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  const isText = type ? TEXT_TYPE.test(type) && !type.includes("openxml") : !bytes.includes(0);
  const charset = /charset="?([\w-]+)/.exec(type)?.[1] ?? "utf-8";
  const text = isText ? catching(() => new TextDecoder(charset).decode(bytes)) : undefined;
  if (!text?.ok) return { binary: true, contentType: type || "unknown", bytes: bytes.length };
  return parseIfJson(text.value, type.includes("json"));
}

/** Services mislabel JSON, so text that is a JSON object or list is parsed too. */
export function parseIfJson(text: string, isLabelled = false): Json {
  if (!isLabelled && !/^\s*[[{]/.test(text)) return text;
  const parsed = catching((): Json => JSON.parse(text, /\d{16}/.test(text) ? exactly : undefined));
  return parsed.ok && !isTooDeep(parsed.value) ? parsed.value : text;
}

/** An integer too long for a double is likely an id, so it becomes text and keeps its digits. */
function exactly(_key: string, value: Json, context?: { source?: string }): Json {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded && /^-?\d+$/.test(context?.source ?? "") ? `${context?.source}` : value;
}
