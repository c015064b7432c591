import * as fc from "fast-check";
import { distance } from "fastest-levenshtein";
import { expect, test } from "vitest";
import { areSimilar } from "../../src/loop/similarity.ts";

test("the quick bound never changes what edit distance says", () => {
  const edit = fc.tuple(fc.nat(80), fc.nat(2), fc.string({ maxLength: 2 }));
  const agrees = (text, edits) => {
    const edited = edits.reduce(
      (now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut),
      text,
    );
    expect(areSimilar(text, edited)).toBe(
      1 - distance(text, edited) / Math.max(text.length, edited.length) > 0.85,
    );
  };
  fc.assert(fc.property(fc.string({ minLength: 20, maxLength: 80 }), fc.array(edit), agrees), {
    seed: 1,
    numRuns: 2000,
  });
});
