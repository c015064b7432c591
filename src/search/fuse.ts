/** How well each of some passages matches, by its id. More is better. */
export type Scores = Map<number, number>;

/**
 * Ranks by the sum of several scores, each scaled from its worst to its best. Unlike a sum of ranks,
 * this lets a clear winner of one ranking stand when the other is undecided.
 */
export function fuse(...rankings: Scores[]): number[] {
  const sums: Scores = new Map();
  for (const scores of rankings) {
    const [worst, best] = [Math.min(...scores.values()), Math.max(...scores.values())];
    for (const [id, score] of scores) {
      const scaled = best > worst ? (score - worst) / (best - worst) : 1;
      sums.set(id, (sums.get(id) ?? 0) + scaled);
    }
  }
  return [...sums].sort(([, one], [, other]) => other - one).map(([id]) => id);
}
