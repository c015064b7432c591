import { LIMITS } from "../util/limits.ts";
import type { Clock } from "../util/platform.ts";

export class TooLarge extends Error {
  constructor() {
    super(`The response is over ${LIMITS.responseBytes / 2 ** 20} MiB. Ask for less.`);
  }
}

/** Wraps a response, so that reading its body fails as soon as that passes the size limit. */
export function bounded(response: Response): Response {
  let total = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, controller) {
      total += bytes.byteLength;
      if (total > LIMITS.responseBytes) return controller.error(new TooLarge());
      controller.enqueue(bytes);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
}

/** Reads a whole body within the size limit. If its length is known to fit, it is not counted. */
export async function readAll(response: Response): Promise<Uint8Array> {
  const { headers } = response;
  const length = headers.has("content-encoding") ? undefined : headers.get("content-length");
  const isSmall = length && Number(length) <= LIMITS.responseBytes;
  return new Uint8Array(await (isSmall ? response : bounded(response)).arrayBuffer());
}

const CANCELLED = "It was cancelled.";

export interface Watch {
  signal: AbortSignal;
  /**
   * Call this when data arrives, to restart the timeout. No attempt outlasts `LIMITS.attemptMs`.
   */
  heard(): void;
}

/**
 * Runs one attempt. Rejects once it is aborted or has been silent for `timeoutSeconds`, whether
 * or not `action` heeds its signal.
 */
export async function watched<T>(
  { clock, signal }: { clock: Clock; signal?: AbortSignal },
  timeoutSeconds: number,
  action: (watch: Watch) => Promise<T>,
): Promise<T> {
  if (signal?.aborted) throw new Error(CANCELLED);
  const controller = new AbortController();
  const { promise: givenUp, reject } = Promise.withResolvers<never>();
  const giveUp = (message: string): void => {
    const reason = new Error(message);
    reject(reason);
    controller.abort(reason);
  };
  const lastMoment = clock.now() + LIMITS.attemptMs;
  let heardAt = clock.now();
  let cancelTimer = (): void => {};
  const check = (): void => {
    const leftMs = Math.min(heardAt + timeoutSeconds * 1000, lastMoment) - clock.now();
    if (leftMs > 0) cancelTimer = clock.after(leftMs, check);
    else if (clock.now() >= lastMoment) giveUp("It took longer than an attempt may.");
    else giveUp(`It timed out after ${timeoutSeconds} s.`);
  };
  const onAbort = (): void => giveUp(CANCELLED);
  const heard = (): void => {
    heardAt = clock.now();
  };

  check();
  signal?.addEventListener("abort", onAbort);
  try {
    return await Promise.race([givenUp, action({ signal: controller.signal, heard })]);
  } finally {
    cancelTimer();
    signal?.removeEventListener("abort", onAbort);
  }
}

/** Waits for the answer of a gate or a service, which is near and does little, so it gets a short time. */
export function inTime<T>(
  answer: Promise<T>,
  waiter: { clock: Clock; signal?: AbortSignal },
): Promise<T> {
  // After an abort nobody waits for the answer, and its failure must not go unhandled.
  answer.catch(() => {});
  return watched(waiter, LIMITS.gateCallMs / 1000, () => answer);
}
