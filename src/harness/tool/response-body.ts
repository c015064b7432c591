import { catching, type Json, parseJson } from "../../util/json.ts";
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
  const parsed = parseJson(text);
  return parsed.ok ? parsed.value : text;
}
