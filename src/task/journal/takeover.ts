// What a task remembers of staff's part in its conversation.

import { isStaffReply } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import type { Ref, Values } from "../../run/values.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Input, TaskState } from "./state.ts";

export interface Takeover {
  by: string;
  name?: string;
  since: number;
  /** When staff last did anything in the task. It is released after `releaseAfterSeconds` more. */
  activeAt: number;
  releaseAfterSeconds: number;
  /** The inputs that have had no turn and no later reply, and when the first of them came. */
  unanswered: Input[];
  unansweredSince?: number;
}

declare module "../../run/events.ts" {
  interface Facts {
    "task.takenOver": Pick<Takeover, "by" | "name" | "releaseAfterSeconds">;
    /** `by` is absent if staff were silent for too long. `note` is for the model alone. */
    "task.released": { by?: string; note?: Ref<string> };
    /** An input enters the conversation while staff have the task, and starts no turn. */
    "input.joined": { takesMessage?: number; cutsFrom?: number };
  }
}

const NOTE_LEAD = "[Note to the assistant from staff. The user has not seen it.]";

export function foldTakeover(state: TaskState, event: Event, values: Values): void {
  const { takeover } = state;
  const { at, seq, message } = event;
  if (event.type === "task.takenOver") {
    const { by, name, releaseAfterSeconds } = event;
    const held = { by, name, since: at, activeAt: at, releaseAfterSeconds };
    state.takeover = { unanswered: [], ...takeover, ...held };
  } else if (event.type === "task.released") {
    state.takeover = undefined;
    state.staffSeq = seq;
    if (!event.note) return;
    const content = values.keep(`${NOTE_LEAD}\n${values.read(event.note)}`);
    state.memory.conversation.entries.push({ role: "note", seq, content });
  } else if (message?.author === "staff" || ("author" in event && event.author === "staff")) {
    if (takeover) takeover.activeAt = at;
    if (!message || !isStaffReply(message)) return;
    state.staffSeq = seq;
    if (takeover) Object.assign(takeover, { unanswered: [], unansweredSince: undefined });
  }
}

export function addUnanswered(takeover: Takeover, input: Input, at: number): void {
  takeover.unanswered = [...takeover.unanswered, input].slice(-LIMITS.queuedMessages);
  takeover.unansweredSince ??= at;
}
