export function cosine(first: Float32Array, second: Float32Array): number {
  let [both, firsts, seconds] = [0, 0, 0];
  for (let index = 0; index < first.length; index++) {
    const one = first[index] ?? 0;
    const other = second[index] ?? 0;
    both += one * other;
    firsts += one * one;
    seconds += other * other;
  }
  return both / (Math.sqrt(firsts * seconds) || 1);
}

/** One bit for each dimension, set where it is positive. That is enough to find the likely neighbours. */
export function signsOf(vector: Float32Array): Uint8Array {
  const signs = new Uint8Array(Math.ceil(vector.length / 8));
  for (const [index, value] of vector.entries()) {
    if (value > 0) signs[index >> 3] = (signs[index >> 3] ?? 0) | (1 << (index & 7));
  }
  return signs;
}

/**
 * Returns a function that scores the signs at an offset against a query. The query's sum for every value
 * of every byte is worked out first, so a vector then costs one addition for each eight dimensions.
 */
export function signScorer(query: Float32Array): (signs: Uint8Array, offset: number) => number {
  const bytes = Math.ceil(query.length / 8);
  const sums = new Float32Array(bytes * 256);
  for (let index = 0; index < sums.length; index++) {
    const bits = index & 255;
    if (bits === 0) continue;
    const highest = 31 - Math.clz32(bits);
    sums[index] = (sums[index - (1 << highest)] ?? 0) + (query[(index >> 8) * 8 + highest] ?? 0);
  }
  return (signs, offset) => {
    let score = 0;
    for (let byte = 0; byte < bytes; byte++)
      score += sums[(byte << 8) | (signs[offset + byte] ?? 0)] ?? 0;
    return score;
  };
}
