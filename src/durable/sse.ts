import { LIMITS } from "../util/limits.ts";

/** One server-sent event. Text is sent as it is. */
export type SseFrame = { id?: number; data: object | string };

export const SSE_HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

function format({ id, data }: SseFrame): string {
  const text = typeof data === "string" ? data : JSON.stringify(data);
  return `${id === undefined ? "" : `id: ${id}\n`}data: ${text}\n\n`;
}

/** Pulls frames only as fast as the client reads, and stops when it leaves. */
export function eventStream(frames: AsyncGenerator<SseFrame>): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  const keepAlive = (controller: ReadableStreamDefaultController): void =>
    controller.enqueue(encoder.encode(": keep-alive\n\n"));
  let timer: ReturnType<typeof setInterval>;
  return new ReadableStream({
    // A first comment gets the headers through proxies at once.
    start: keepAlive,
    async pull(controller) {
      timer = setInterval(keepAlive, LIMITS.keepAliveMs, controller);
      const { done, value } = await frames.next().finally(() => clearInterval(timer));
      if (done) controller.close();
      else controller.enqueue(encoder.encode(format(value)));
    },
    cancel() {
      clearInterval(timer);
      void frames.return(undefined);
    },
  });
}
