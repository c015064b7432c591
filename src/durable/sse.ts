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

/** Pulls frames only as fast as the client reads. It stops when that leaves, or once `mustEnd` says so. */
export function eventStream(
  frames: AsyncGenerator<SseFrame>,
  mustEnd?: () => Promise<unknown>,
): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  const keepAlive = (controller: ReadableStreamDefaultController): void =>
    controller.enqueue(encoder.encode(": keep-alive\n\n"));
  let silence: ReturnType<typeof setInterval>;
  let watch: ReturnType<typeof setInterval>;
  let isOver = false;
  function end(controller?: ReadableStreamDefaultController): void {
    if (isOver) return;
    isOver = true;
    clearInterval(silence);
    clearInterval(watch);
    void frames.return(undefined);
    controller?.close();
  }
  return new ReadableStream({
    start(controller) {
      // A first comment gets the headers through proxies at once.
      keepAlive(controller);
      if (!mustEnd) return;
      const check = async (): Promise<unknown> =>
        (await mustEnd().catch(() => true)) && end(controller);
      watch = setInterval(check, LIMITS.streamCheckMs);
    },
    async pull(controller) {
      silence = setInterval(keepAlive, LIMITS.keepAliveMs, controller);
      const { done, value } = await frames.next().catch((thrown) => {
        end();
        throw thrown;
      });
      clearInterval(silence);
      if (done) end(controller);
      else if (!isOver) controller.enqueue(encoder.encode(format(value)));
    },
    cancel: () => end(),
  });
}
