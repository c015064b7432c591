import { expect, test } from "vitest";
import { clip, jsonBytes } from "../../src/util/text.ts";

test.for(["plain", "größe", "日本語", "😀a😀", '"\n\u0001'])(
  "%j is clipped within its bytes, and never inside a character",
  (piece) => {
    const text = piece.repeat(10);
    const whole = jsonBytes(text) - 2;
    for (let maxBytes = 3; maxBytes < whole; maxBytes++) {
      const clipped = clip(text, maxBytes);
      expect(jsonBytes(clipped) - 2).toBeLessThanOrEqual(maxBytes);
      expect(clipped).toBe(`${text.slice(0, clipped.length - 1)}…`.toWellFormed());
    }
    expect([clip(text, whole), clip(text, 0)]).toEqual([text, ""]);
  },
);
