import type { Event } from "../../run/events.ts";
import type { Ref } from "../../run/values.ts";
import type { Timeline } from "../../task/journal/timeline.ts";

export interface Takeover {
  by: string;
  name?: string;
  since: number;
  /** When staff last did anything in the task. It is released after `releaseAfterSeconds` more. */
  activeAt: number;
  releaseAfterSeconds: number;
}

declare module "../../harness/run-context.ts" {
  interface Memory {
    takeover?: Takeover;
  }
}

declare module "../../run/events.ts" {
  interface Facts {
    "task.takenOver": Pick<Takeover, "by" | "name" | "releaseAfterSeconds">;
    /** `by` is absent if staff were silent for too long. `note` is for the model alone. */
    "task.released": { by?: string; note?: Ref<string> };
  }
}

const NOTE_LEAD = "[Note to the assistant from staff. The user has not seen it.]";

export function foldTakeover(event: Event, { state, tree, values }: Timeline): void {
  const { memory } = state;
  const { at, seq, message } = event;
  if (event.type === "task.takenOver") {
    const { by, name, releaseAfterSeconds } = event;
    memory.takeover = { by, name, since: at, activeAt: at, releaseAfterSeconds };
    state.isHeld = true;
    state.toldSeq = seq;
    for (const run of tree?.asking.values() ?? []) tree?.touched.add(run);
  } else if (event.type === "task.released") {
    memory.takeover = undefined;
    Object.assign(state, {
      isHeld: false,
      held: [],
      heldSince: undefined,
      staffSeq: seq,
      toldSeq: seq,
    });
    if (!event.note) return;
    const content = values.keep(`${NOTE_LEAD}\n${values.read(event.note)}`);
    memory.conversation.entries.push({ role: "note", seq, content });
  } else if (event.type === "task.forked") {
    memory.takeover = undefined;
  } else if (message?.author === "staff" || ("author" in event && event.author === "staff")) {
    if (memory.takeover) memory.takeover.activeAt = at;
  }
}
