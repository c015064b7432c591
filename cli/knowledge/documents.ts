// Makes a document of what a reader found in a file or a page.

import { parseShape } from "../../src/config/shape.ts";
import { blocksOf } from "../../src/features/knowledge/blocks.ts";
import { documentSchema } from "../../src/features/knowledge/document.ts";
import { messageOf } from "../../src/util/json.ts";
import { LIMITS } from "../../src/util/limits.ts";
import { jsonBytes } from "../../src/util/text.ts";
import { fail } from "../output.ts";
import type { Content, Reading } from "./source.ts";

/** This leaves room in a request for what is around its documents. */
export const BATCH_BYTES = LIMITS.requestBytes - 100;
export const TOO_LARGE = "its text is over 1 MiB. Split it";

/** `name` is the title of a document that has none. A failure to read is a result, and is not thrown. */
export async function readingOf(
  id: string,
  name: string,
  read: () => Promise<Content>,
): Promise<Reading> {
  try {
    const { isDraft, text, format, url, title, omissions = [] } = await read();
    if (isDraft) return { status: "draft" };
    const parsed = parseShape(documentSchema, {
      id,
      title: title?.trim() || name,
      text,
      url,
      format,
    });
    if ("issues" in parsed)
      fail(parsed.issues.map(({ path, message }) => `${path}: ${message}`).join("; "));
    if (jsonBytes(parsed.value) >= BATCH_BYTES) fail(TOO_LARGE);
    const isEmpty = (await blocksOf(text, format)).every((block) => !block.text.trim());
    if (isEmpty) return { status: "skipped", message: "it is empty, so any document of it stays" };
    return { status: "read", document: parsed.value, omissions };
  } catch (thrown) {
    return { status: "failed", message: messageOf(thrown) };
  }
}
