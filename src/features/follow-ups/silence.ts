import type { Event } from "../../run/events.ts";
import { ROOT } from "../../run/tree.ts";

/** What a task must know of its user's silence in order to follow it up. */
export interface Silence {
  /** When anything was last said, or a turn or a takeover ended. */
  since: number;
  /**
   * The follow-up for this silence has been sent or skipped. There is no other until the user
   * writes again.
   */
  isSpent?: boolean;
  retryAt?: number;
  /** Staff had the conversation at the last event. */
  isHeld?: boolean;
}

declare module "../../run/events.ts" {
  interface EventMap {
    /** The user is blocked, the conversation is resolved, it fell due before a restore, or the current config has no follow-up that can be used. */
    "followUp.skipped": { why: string };
    /** The Tenant could not be asked. */
    "followUp.postponed": { until: number };
  }
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    silence: Silence;
  }
}

export function foldSilence(silence: Silence, event: Event, isHeld: boolean): void {
  const { type, message, path, at } = event;
  const isHandedBack = (silence.isHeld && !isHeld) || type === "task.dismissed";
  silence.isHeld = isHeld;
  const isSaid = message !== undefined && !message.note;
  if (isSaid || isHandedBack || (type === "run.ended" && path === ROOT)) silence.since = at;
  if (isSaid && message.author === "user") silence.isSpent = false;
  if (type === "followUp.skipped" || (type === "input.received" && event.isFollowUp))
    silence.isSpent = true;
  if (type === "followUp.postponed") silence.retryAt = event.until;
}
