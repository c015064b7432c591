import { Buffer } from "node:buffer";
import type { ShownFile } from "../task/views/messages.ts";
import { streamOf } from "../util/stream.ts";

/** Serves a file so that no browser will run it, whatever it holds. */
export function download(file: ShownFile & { pieces: Iterable<string> }): Response {
  const bytes = Iterator.from(file.pieces).map((piece) => Buffer.from(piece, "base64"));
  const name = encodeURIComponent(file.name).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  const headers = {
    "content-type": file.type,
    "content-disposition": `attachment; filename*=UTF-8''${name}`,
    "content-security-policy": "sandbox; default-src 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "private, no-store",
  };
  return new Response(streamOf(bytes).pipeThrough(new FixedLengthStream(file.bytes)), { headers });
}
