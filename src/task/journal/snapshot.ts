// A snapshot is a cache of folding. A task's log of calls only grows, so its full blocks are stored as
// values, which are written once, and each snapshot holds only their ids.

import type { CallRecord } from "../../harness/tool/call-log.ts";
import type { Ref, Values } from "../../run/values.ts";
import type { Snapshot, Timeline } from "./timeline.ts";

/**
 * Raise this when `TaskState` or the state of any kind of run changes its shape or its meaning. An
 * older snapshot is then ignored.
 */
const SHAPE = 26;
const BLOCK_CALLS = 32;

export type Blocks = Ref<CallRecord[]>[];

/** Writes a snapshot out. `blocks` are those that are stored already, and new ones are added to it. */
export function packSnapshot({ state, tree, values }: Timeline, blocks: Blocks): string {
  const { shared } = state;
  const { calls } = shared;
  let from = blocks.length * BLOCK_CALLS;
  for (; from + BLOCK_CALLS <= calls.length; from += BLOCK_CALLS) {
    blocks.push(values.keep(calls.slice(from, from + BLOCK_CALLS)));
  }

  return JSON.stringify({
    shape: SHAPE,
    state: { ...state, shared: { ...shared, calls: calls.slice(from) } },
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
  const { shared } = snapshot.state;
  shared.calls = [...snapshot.blocks.flatMap(read), ...shared.calls];
  return snapshot;
}
