// What a task has taken of caps, and when it gives that back.

import { toolStateOf } from "../../harness/tool/state.ts";
import type { Event } from "../../run/events.ts";
import type { Run } from "../../run/tree.ts";
import { isWithin, parentPath } from "../../run/tree.ts";
import type { Host } from "../../task/host.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { endsTurn, type Timeline } from "../../task/journal/timeline.ts";
import type { Sink } from "../../task/outbox/sink.ts";
import { required } from "../../util/assert.ts";
import type { Hold } from "./run.ts";

declare module "../../run/events.ts" {
  interface EventMap {
    /** The call at the path `of` gives back what it took. */
    "caps.released": { of: string; holds: Hold[] };
  }
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    /** What each call of the open turn may have taken, and when it last did, by its path. */
    capHolds?: Record<string, { holder: string; at: number; holds: Hold[] }>;
  }
}

export function foldHolds(event: Event, { state: { shared } }: Timeline): void {
  if (event.type === "caps.started" && event.holder) {
    const { holder, at, holds } = event;
    const call = parentPath(required(event.path, "the path of a run"));
    const others = shared.capHolds?.[call]?.holds.filter(
      (old) => !holds.some((each) => each.holder === old.holder),
    );
    shared.capHolds ??= {};
    shared.capHolds[call] = { holder, at, holds: [...(others ?? []), ...holds] };
  } else if (event.type === "caps.released") {
    delete shared.capHolds?.[event.of];
  } else if (shared.capHolds && (endsTurn(event) || event.type === "task.forked")) {
    // Nothing is undone after its turn, and a fork must not give back what its original took.
    shared.capHolds = undefined;
  }
}

export function releaseHolds(event: Event, journal: Journal): void {
  const { capHolds } = journal.state.shared;
  if (!capHolds) return;
  for (const of of callsReleasedBy(event, () => Object.keys(capHolds), journal)) {
    const holds = capHolds[of]?.holds;
    if (holds) journal.append({ type: "caps.released", of, holds }, { at: event.at });
  }
}

/** A write in doubt does not end until somebody knows its outcome, so a call that fails has had no effect. */
function callsReleasedBy(
  event: Event,
  holding: () => string[],
  { state, tree }: Journal,
): string[] {
  const { path, seq } = event;
  if (path === undefined) return [];
  if (event.type === "caps.finished")
    return event.caps?.some(({ fits }) => !fits) ? [parentPath(path)] : [];
  if (event.type === "ask.opened" && event.ask.kind === "approval") return [path];
  if (event.type === "ask.opened" && event.ask.kind === "limit")
    return holding().filter((call) => isUnsent(tree?.runs.get(call)));
  if (event.type !== "run.ended" || event.kind !== "tool") return [];
  if (event.status !== "done") return [path];
  // The call that has just ended is the last in the log, which alone says whether it was an undo.
  const ended = state.shared.calls.at(-1);
  const undone = ended?.seq === seq && ended.undoes;
  return undone ? holding().filter((call) => isWithin(call, undone)) : [];
}

const isUnsent = (run: Run | undefined): boolean =>
  run?.children.size === 0 && toolStateOf(run)?.attempts === 0;

const release = ({ ledger, holder }: Hold, host: Host): Promise<void> =>
  host.service("caps", ledger).release(holder);

export const releaseSink: Sink<Hold> = {
  payloadsIn: ({ events }) =>
    events.flatMap((event) => (event.type === "caps.released" ? event.holds : [])),
  deliver: (hold, { host }) => release(hold, host),
  handOver: { pack: (hold) => hold, deliver: release },
  receiverOf: ({ ledger }) => Number.parseInt(ledger, 16),
};
