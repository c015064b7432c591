import { seeded } from "../../src/testing/clock.ts";

/** Every choice of a run comes from here, so the seed decides all of it. */
export class Dice {
  readonly random: () => number;

  constructor(seed: number) {
    this.random = seeded(seed);
  }

  chance(share: number): boolean {
    return this.random() < share;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  pick<Choice>(choices: Choice[]): Choice {
    return choices[this.between(0, choices.length - 1)];
  }

  pickByWeight<Choice extends { weight: number }>(choices: Choice[]): Choice {
    let left = this.random() * choices.reduce((sum, { weight }) => sum + weight, 0);
    for (const choice of choices) {
      left -= choice.weight;
      if (left < 0) return choice;
    }
    return choices[0];
  }
}
