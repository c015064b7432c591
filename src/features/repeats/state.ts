import { isStaffReply } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import type { Input } from "../../task/journal/state.ts";
import type { Timeline } from "../../task/journal/timeline.ts";

export interface RepeatsState {
  /** The `seq` of the latest thing that the user or staff said, of those in the conversation. */
  saidSeq: number;
  /** The stretches of the journal that edits and regenerates have replaced, oldest first. */
  replaced: { from: number; to: number }[];
  /** The open turn takes the place of those that were replaced from this `seq` on. */
  replacingSince?: number;
}

/** Notes that an edit or a regenerate, which is taken up at `to`, replaces everything from `from` on. */
function noteReplaced(own: RepeatsState, from: number, to: number): void {
  // To replace an edit is also to replace whatever that edit replaced.
  const swallowed = own.replaced.filter((each) => each.to >= from);
  const start = Math.min(from, ...swallowed.map((each) => each.from));
  own.replaced = [...own.replaced.filter((each) => each.to < from), { from: start, to }];
  own.replacingSince ??= to;
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    repeats: RepeatsState;
  }
}

export function foldRepeats(
  event: Event,
  { state, features }: Timeline,
  taken: Input | undefined,
): void {
  const own = state.shared.repeats;
  if (saysSomethingNew(event, features)) own.saidSeq = event.seq;
  if (!taken) return;
  const replacesFrom = event.cutsFrom ?? taken.replacesFrom;
  if (!taken.joinedAt && event.type === "turn.started") own.replacingSince = undefined;
  if (replacesFrom !== undefined) noteReplaced(own, replacesFrom, event.seq);
  const isNew = !taken.isRegenerate && taken.author !== "agent";
  if (isNew) own.saidSeq = Math.max(own.saidSeq, taken.messageSeq);
}

/**
 * Whether a person says something in this event that could ask for a write again. An input counts when it
 * is taken up, and a word that only approves a call, which has no path, does not count at all.
 */
function saysSomethingNew(event: Event, features: readonly Feature[]): boolean {
  const { message } = event;
  if (message)
    return (
      isStaffReply(message) ||
      (message.role === "user" && Boolean(message.path || message.isToStaff))
    );
  if (event.type === "ask.answered") return Boolean(event.by) && event.decision === "reply";
  return "by" in event && features.some(({ saidIn }) => saidIn?.(event) !== undefined);
}
