/** A token bucket that holds a minute's allowance. */
export class Bucket {
  /**
   * `owed` is how many tokens were taken and not yet replaced at the time `at`. Counting the debt,
   * and not the tokens left, lets the rate change freely.
   */
  owed = 0;
  at = 0;

  /** Takes a token and returns 0, or returns how long until there is one. */
  take(perMinute: number, now: number): number {
    const perMs = perMinute / 60_000;
    this.owed = Math.max(0, this.owed - (now - this.at) * perMs);
    this.at = now;
    const short = this.owed + 1 - Math.max(perMinute, 1);
    if (short > 0) return Math.ceil(short / perMs);
    this.owed++;
    return 0;
  }
}
