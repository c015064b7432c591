// The writes that stood at any one time never passed their cap, over all tasks.

import type { Simulation } from "../simulation.ts";

export function* capsHold({ config, writes }: Simulation) {
  const { max = Infinity } = config.tools.credit.caps?.writes ?? {};
  for (const [index, { at, callId }] of writes.entries()) {
    const standing = writes.slice(0, index + 1).filter(({ undoneAt = Infinity }) => undoneAt > at);
    if (standing.length > max) yield ["a write passed its cap", callId];
  }
}
