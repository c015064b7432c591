import type { Speaker } from "../../conversation/message.ts";
import { type Caller, isStaff } from "../access.ts";
import type { TaskState } from "../journal/state.ts";

/** A name is stored inside events, which must stay small. */
const LONGEST_NAME = 100;

export function staffSpeaker({ id, claims }: Caller): Speaker {
  const name = typeof claims.name === "string" ? claims.name.slice(0, LONGEST_NAME) : "";
  return { author: "staff", by: id, name: name.toWellFormed() || undefined };
}

/**
 * Works out the author of a message on the user's side. Staff count as the user in a task that they
 * started for themselves, and in a trial, where they play the user.
 */
export function speakerOnUsersSide(caller: Caller, state: TaskState): Speaker {
  const isOwnTask = state.trial || (state.byStaff && state.user === caller.id);
  return isStaff(caller) && !isOwnTask ? staffSpeaker(caller) : { author: "user" };
}
