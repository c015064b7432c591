import type { Event } from "../../run/events.ts";
import { firstOf } from "../../run/feature.ts";
import { required } from "../../util/assert.ts";
import { canonical } from "../../util/json.ts";
import { digest } from "../../util/text.ts";
import type { JournalReader } from "../journal/reader.ts";
import { askOf } from "../journal/reader.ts";
import { taskKeyOf } from "../journal/state.ts";
import type { Sink } from "./sink.ts";

/** Something that was done. It must hold no text of a customer's. `by` is null if a timer did it. */
export interface Action {
  action: string;
  by: string | null;
  taskId?: string;
  user?: string;
  [detail: string]: string | string[] | boolean | null | undefined;
}

/** `key` orders the entries of one moment, and makes a second delivery change nothing. */
export interface AuditEntry {
  at: number;
  key: string;
  done: Action;
}

const ACTIONS: Partial<Record<Event["type"], string>> = {
  "ask.answered": "ask.answered",
};

const actionOf = (type: Event["type"], { features }: JournalReader): string | undefined =>
  ACTIONS[type] ?? firstOf(features, ({ audited }) => audited?.[type]);

/** Adds decisions and takeovers to the Tenant's audit log. A payload is the `seq` of an event. */
export const audit: Sink<number> = {
  // A fork begins with a copy of its original's events, which are in the log already.
  payloadsIn: ({ events }, journal) =>
    events
      .slice(events.findLastIndex(({ type }) => type === "task.forked") + 1)
      .flatMap((event) =>
        actionOf(event.type, journal) && !isFromProgram(event, journal) ? event.seq : [],
      ),
  deliver: (seq, { journal, host }) => host.tenant().addToAudit([auditEntryAt(seq, journal)]),
};

/** A tool's result from the browser is nobody's decision. */
const isFromProgram = (event: Event, journal: JournalReader): boolean =>
  event.type === "ask.answered" && askOf(event.askId, journal)?.kind === "client";

export function auditEntryAt(seq: number, journal: JournalReader): AuditEntry {
  const event = required(journal.event(seq), "an audited event");
  const done: Action = {
    action: actionOf(event.type, journal) ?? event.type,
    by: ("by" in event && event.by) || null,
    actedBy: event.actedBy,
  };
  if (event.type === "ask.answered") {
    const { kind, tool, args } = askOf(event.askId, journal) ?? {};
    Object.assign(done, { decision: event.decision, kind, tool });
    const { decision, value } = event;
    if (decision === "approve" && value !== undefined && canonical(value) !== canonical(args))
      Object.assign(done, { isEdited: true });
  }
  return auditEntryOf(done, event, journal);
}

export const auditEntryOf = (
  done: Action,
  { at, seq }: Pick<Event, "at" | "seq">,
  { state }: JournalReader,
): AuditEntry => ({
  at,
  key: String(seq).padStart(9, "0") + digest(taskKeyOf(state)),
  done: { ...done, taskId: state.id },
});
