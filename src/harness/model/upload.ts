// workerd throws "Network connection lost." both when a connection is refused and when a provider
// hangs up after reading the request. Only the second may be billed. The two are told apart by the
// body: a provider cannot have a request whose last byte the runtime never took.

import { Buffer } from "node:buffer";
import type { Fetch } from "../run-context.ts";

/** A request's body, in pieces that are read only as it leaves. */
export interface Content {
  bytes: number;
  pieces: Iterable<string>;
}

/** A runtime reads up to three chunks before it has a connection, so this many bytes go one by one. Each costs a write. */
const TAIL_BYTES = 3;

/** With these, Cloudflare says that it could not resolve the host, connect to it, or agree on TLS. */
const UNREACHED_STATUSES = [521, 523, 525, 526, 530];

const whole = (body: string): Content => ({ bytes: Buffer.byteLength(body), pieces: [body] });

/** Watches one request to a model, to learn whether it may have reached the provider. */
export class Upload {
  #isTaken = false;
  #status: number | undefined;

  get mayHaveArrived(): boolean {
    return this.#status === undefined ? this.#isTaken : !UNREACHED_STATUSES.includes(this.#status);
  }

  wrap(fetch: Fetch, contentOf: (body: string) => Content = whole): Fetch {
    return async (input, init) => {
      const content = contentOf(String(init?.body));
      const headers = new Headers(init?.headers);
      headers.set("content-length", String(content.bytes));
      const streamed = { body: this.#streamOf(content), duplex: "half" };
      const response = await fetch(input, { ...init, ...streamed, headers });
      this.#status = response.status;
      return response;
    };
  }

  #streamOf(content: Content): ReadableStream<Uint8Array> {
    const chunks = chunksOf(content);
    let left = content.bytes;
    const source = {
      // Without this, workerd would use chunked encoding, which some gateways refuse.
      expectedLength: content.bytes,
      pull: (controller: ReadableStreamDefaultController<Uint8Array>): void => {
        const { done, value } = chunks.next();
        if (!done) controller.enqueue(value);
        left -= value?.byteLength ?? left;
        if (left > 0) return;
        this.#isTaken = true;
        controller.close();
      },
    };
    return new ReadableStream(source, { highWaterMark: 0 });
  }
}

function* chunksOf({ bytes, pieces }: Content): Generator<Uint8Array, undefined> {
  let beforeTail = bytes - TAIL_BYTES;
  for (const piece of pieces) {
    const buffer = Buffer.from(piece);
    const cut = Math.max(0, Math.min(buffer.length, beforeTail));
    beforeTail -= cut;
    if (cut > 0) yield buffer.subarray(0, cut);
    for (const byte of buffer.subarray(cut)) yield Uint8Array.of(byte);
  }
}
