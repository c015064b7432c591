import { expect, test } from "vitest";
import { backoffMs, retryAfterMs } from "../../src/util/backoff.ts";

test("waits double from half a second up to five minutes, with jitter", () => {
  expect([1, 2, 3, 5000].map((n) => backoffMs(n, {}))).toEqual([500, 1000, 2000, 300_000]);
  expect([0, 1].map((jitter) => backoffMs(1, { jitter }))).toEqual([375, 625]);
});

test("Retry-After lengthens a wait, up to a day, and never shortens it", () => {
  const waits = [1, 9000, 1e15].map((asked) => backoffMs(1, { retryAfterMs: asked }));
  expect(waits).toEqual([500, 9000, 86_400_000]);
});

test.for([
  [{ "retry-after": "1.5" }, 1500],
  [{ "retry-after": "Thu, 01 Jan 2026 00:00:30 GMT" }, 30_000],
  [{ "retry-after": "9", "retry-after-ms": "250" }, 250],
  [{ "retry-after": "Wed, 31 Dec 2025 00:00:00 GMT" }, undefined],
  [{ "retry-after": "soon" }, undefined],
  [{}, undefined],
])("the headers %j ask for %s ms", ([headers, waitMs]) => {
  expect(retryAfterMs(new Headers(headers), Date.UTC(2026, 0, 1))).toBe(waitMs);
});
