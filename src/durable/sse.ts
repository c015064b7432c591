/** One server-sent event, or a comment that keeps the stream open. Text is sent as it is. */
export type SseFrame = { id?: number; data: object | string } | "quiet";

export const SSE_HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

function format(frame: SseFrame): string {
  if (frame === "quiet") return ": keep-alive\n\n";
  const data = typeof frame.data === "string" ? frame.data : JSON.stringify(frame.data);
  return `${frame.id === undefined ? "" : `id: ${frame.id}\n`}data: ${data}\n\n`;
}

/** Pulls frames only as fast as the client reads, and stops when it leaves. */
export function eventStream(frames: AsyncGenerator<SseFrame>, headers: object = {}): Response {
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>({
    // A first comment gets the headers through proxies at once.
    start: (controller) => controller.enqueue(encoder.encode(format("quiet"))),
    async pull(controller) {
      const { done, value } = await frames.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(format(value)));
    },
    cancel: () => void frames.return(undefined),
  });
  return new Response(body, { headers: { ...SSE_HEADERS, ...headers } });
}
