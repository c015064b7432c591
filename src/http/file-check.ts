import { Buffer } from "node:buffer";
import { filetypemime } from "magic-bytes.js";
import { decodeText } from "../config/read.ts";
import { FILE_TYPES, type Upload } from "../conversation/file.ts";
import type { Redaction } from "../harness/config.ts";
import { redactText } from "../harness/redact.ts";
import { LIMITS } from "../util/limits.ts";
import { digest } from "../util/text.ts";
import { reject } from "./errors.ts";

const LONGEST_NAME = 255;

/** Checks a file, and gives it as a task takes it. `written` is base64, or a data URL. */
export function uploadOf(
  given: { name?: string; type?: string },
  written: string,
  rules: Redaction[],
): Upload {
  const [head = "", typeInUrl] = /^data:([^;,]*)[^,]{0,200};base64,/.exec(written) ?? [];
  const [stated = ""] = (given.type || typeInUrl || "").toLowerCase().split(/\s*;/);
  const name = redactText(given.name || stated.replace(/^.*\//, "file.") || "file", [], rules)
    .slice(0, LONGEST_NAME)
    .toWellFormed();
  const fail = (why: string): never => reject("invalid", `${JSON.stringify(name)} ${why}.`);
  if (!/^data:/.test(written) && /^[a-z][\w+.-]*:/i.test(written)) {
    reject("invalid", "A file must be sent as base64. An address is never fetched.");
  }

  // Tools such as `base64` break their output into lines, and some encoders leave the padding off.
  const bare = written.slice(head.length).replace(/[\r\n]/g, "");
  const data = bare.padEnd(4 * Math.ceil(bare.length / 4), "=");
  if (data === "" || /[^A-Za-z0-9+/]/.test(data.slice(0, -2) + data.slice(-2).replace(/=+$/, ""))) {
    return fail(data ? "is not in base64" : "is empty");
  }
  const found = typeOf(data, stated);
  const type = FILE_TYPES.find((each) => each === found);
  if (!type) return fail(`is ${found || "of no type"}. Send one of ${FILE_TYPES.join(", ")}`);
  const bytes = Buffer.byteLength(data, "base64");
  if (bytes > LIMITS.fileBytes) {
    reject("too_large", `${JSON.stringify(name)} is over ${LIMITS.fileBytes / 2 ** 20} MiB.`);
  }
  const file = { id: digest(data), name, type, bytes, data };
  if (type !== "text/plain") return { ...file, tokens: tokensOf(file) };
  const text = decodeText(Buffer.from(data, "base64"));
  if (!text.ok) return fail(`cannot be read: ${text.message}`);
  const masked = redactText(text.value, [], rules);
  return {
    ...file,
    ...(masked !== text.value && contentFrom(masked)),
    tokens: 0,
    text: masked.replace(/\r\n?/g, "\n"),
  };
}

/** The signature of every image and PDF is within this much of its base64. */
const SIGNATURE_CHARACTERS = 64;

/** Browsers and phones name a type after the file's extension, and providers check it against the bytes. */
function typeOf(data: string, stated: string): string {
  const start = Buffer.from(data.slice(0, SIGNATURE_CHARACTERS), "base64");
  const found = filetypemime(start).find((type) => /^image\/|^application\/pdf$/.test(type));
  // A text may happen to begin like an image, as with "BM", and must still be masked and guarded.
  const isText = found && stated === "text/plain" && decodeText(Buffer.from(data, "base64")).ok;
  return found && !isText ? found : stated;
}

function contentFrom(text: string): Pick<Upload, "id" | "bytes" | "data"> {
  const data = Buffer.from(text).toString("base64");
  return { id: digest(data), bytes: Buffer.byteLength(text), data };
}

/** What most providers charge for an image, and for a page, which they read as an image and its text. */
const TOKENS = { image: 1600, page: 2300 };
/** Some PDFs compress their list of pages, and are then judged by their size. */
const USUAL_PAGE_BYTES = 100_000;

function tokensOf({ type, bytes, data }: Pick<Upload, "type" | "bytes" | "data">): number {
  if (type !== "application/pdf") return TOKENS.image;
  const pages = atob(data).match(/\/Type\s{0,9}\/Page\b/g)?.length;
  return TOKENS.page * (pages ?? Math.ceil(bytes / USUAL_PAGE_BYTES));
}
