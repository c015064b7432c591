/** A token bucket that holds the allowance of one period, which is a minute unless another is given. */
export class Bucket {
  /**
   * `owed` is how many tokens were taken and not yet replaced at the time `at`. Counting the debt,
   * and not the tokens left, lets the rate change freely.
   */
  owed = 0;
  at = 0;

  /** Takes a token and returns 0, or returns how long until there is one. */
  take(allowance: number, now: number, periodMs = 60_000): number {
    const perMs = allowance / periodMs;
    this.owed = Math.max(0, this.owed - (now - this.at) * perMs);
    this.at = now;
    const short = this.owed + 1 - Math.max(allowance, 1);
    if (short > 0) return Math.ceil(short / perMs);
    this.owed++;
    return 0;
  }
}
