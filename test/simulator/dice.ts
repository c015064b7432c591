import { seeded } from "../../src/testing/index.ts";
import { pick } from "../support/graphs.ts";

export function dice(seed) {
  const random = seeded(seed);
  return {
    random,
    pick: (choices) => pick(random, choices),
    chance: (share) => random() < share,
    between: (least, most) => least + Math.floor(random() * (most - least + 1)),
    maybe: (share, settings) => (random() < share ? settings : {}),
  };
}
