// A snapshot is a cache of folding. A task's log of writes only grows, so its full blocks are stored as
// values, which are written once, and each snapshot holds only their ids.

import type { CallRecord } from "../../harness/tool/call-log.ts";
import type { Ref, Values } from "../../run/values.ts";
import type { Snapshot, Timeline } from "./timeline.ts";

/**
 * Raise this when `TaskState` or the state of any kind of run changes its shape or its meaning. An
 * older snapshot is then ignored.
 */
const SHAPE = 9;
const BLOCK_WRITES = 32;

export type Blocks = Ref<CallRecord[]>[];

/** Writes a snapshot out. `blocks` are those that are stored already, and new ones are added to it. */
export function packSnapshot({ state, tree, values }: Timeline, blocks: Blocks): string {
  const { memory } = state;
  const { writes, reads } = memory.calls;
  let from = blocks.length * BLOCK_WRITES;
  for (; from + BLOCK_WRITES <= writes.length; from += BLOCK_WRITES) {
    blocks.push(values.keep(writes.slice(from, from + BLOCK_WRITES)));
  }
  const calls = { writes: writes.slice(from), reads };
  return JSON.stringify({
    shape: SHAPE,
    state: { ...state, memory: { ...memory, calls } },
    tree,
    blocks,
  });
}

export function unpackSnapshot(
  text: string,
  { read }: Pick<Values, "read">,
): (Snapshot & { blocks: Blocks }) | undefined {
  const snapshot: Snapshot & { shape?: number; blocks: Blocks } = JSON.parse(text);
  if (snapshot.shape !== SHAPE) return undefined;
  const { calls } = snapshot.state.memory;
  calls.writes = [...snapshot.blocks.flatMap(read), ...calls.writes];
  return snapshot;
}
