import { distance } from "fastest-levenshtein";

const SIMILAR = 0.85;
/** Texts are compared by this much of each end, so that the cost does not grow with them. */
const COMPARED_CHARS = 500;
const RUN = 4;
const BUCKETS = 8192;

/** Whether two texts are over 0.85 similar, by edit distance. */
export function areSimilar(first: string, second: string): boolean {
  if (first === second) return true;
  if (Math.min(first.length, second.length) <= SIMILAR * Math.max(first.length, second.length))
    return false;
  const [one, other] = [ends(first), ends(second)];
  const longest = Math.max(one.length, other.length);
  const isFew = (edits: number): boolean => 1 - edits / longest > SIMILAR;
  return isFew(leastEdits(one, other)) && isFew(distance(one, other));
}

const ends = (text: string): string =>
  text.length > 2 * COMPARED_CHARS
    ? text.slice(0, COMPARED_CHARS) + text.slice(-COMPARED_CHARS)
    : text;

/**
 * Returns a quick lower bound on the edit distance. It holds because one edit makes at most four
 * runs of four characters that the other text lacks.
 */
function leastEdits(one: string, other: string): number {
  const seen = new Uint8Array(BUCKETS);
  let lacking = 0;
  for (let at = 0; at + RUN <= one.length; at++) seen[bucketAt(one, at)] = 1;
  for (let at = 0; at + RUN <= other.length; at++) if (!seen[bucketAt(other, at)]) lacking++;
  return lacking / RUN;
}

function bucketAt(text: string, at: number): number {
  let bucket = 0;
  for (let offset = 0; offset < RUN; offset++)
    bucket = (bucket * 31 + text.charCodeAt(at + offset)) & (BUCKETS - 1);
  return bucket;
}
