import { expect, onTestFinished, test, vi } from "vitest";
import { eventStream } from "../../src/durable/sse.ts";
import { never } from "../support/index.ts";

test("a quiet stream gets keep-alives until its client leaves", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const reader = eventStream({ next: never, return: never }).getReader();
  await reader.read();
  await vi.advanceTimersByTimeAsync(15_000);
  expect(new TextDecoder().decode((await reader.read()).value)).toBe(": keep-alive\n\n");
  await reader.cancel();
  expect(vi.getTimerCount()).toBe(0);
});
