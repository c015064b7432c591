import type { SharedWithUsers, ShownBody, ShownEvent, ShownType } from "../../api/event.ts";
import type { ShownMessage } from "../../api/message.ts";
import type { LogChange } from "../../conversation/log.ts";
import { spokenText } from "../../harness/model/prompt.ts";
import type { Event } from "../../run/events.ts";
import { firstOf } from "../../run/feature.ts";
import { type Ref, storedId, type Values } from "../../run/values.ts";
import { type Json, mapValues } from "../../util/json.ts";
import { askAsSeenBy, type Caller, isStaff } from "../access.ts";
import type { JournalReader } from "../journal/reader.ts";
import { askOf } from "../journal/reader.ts";
import { isEndOfWrite } from "../journal/speech.ts";
import { endsTurn } from "../journal/timeline.ts";
import { excerpting } from "./excerpts.ts";
import { maySee, showMessage } from "./messages.ts";
import { showAsk, showReason } from "./summary.ts";

declare module "../../api/event.ts" {
  interface ShownEventMap {
    /** A user does not get the `input` of a follow-up. */
    "turn.started": SharedWithUsers<"turn.started">;
    "input.taken": SharedWithUsers<"input.taken">;
    /** A user is shown these events only for the change that they make to the log of messages. */
    "input.received": SharedWithUsers<"input.received">;
    "model.started": SharedWithUsers<"model.started">;
    /** `text` is what the user was shown of the reply. */
    "model.finished": SharedWithUsers<"model.finished", "call"> & { text?: string };
    "tool.started": SharedWithUsers<"tool.started", "tool" | "callId">;
  }
}

/** An event as this caller may see it, if they may. */
export function present(
  event: Event,
  caller: Pick<Caller, "role">,
  journal: JournalReader,
): ShownEvent | undefined {
  const { seq, at, turn, path, message } = event;
  if (message && !maySee(caller, message)) return undefined;
  const place = { seq, at: new Date(at).toISOString(), type: shownTypeOf(event), turn };
  const change = logChangeOf(event, caller, journal);
  const own = firstOf(journal.features, ({ views }) =>
    views?.event?.(event, caller, journal.values),
  );
  const fields =
    own ??
    (isStaff(caller) ? forStaff(event, excerpting(journal.values)) : forUser(event, journal));
  if (!fields && !change) return undefined;
  const origin = isStaff(caller) && { path: path || undefined, actedBy: event.actedBy };
  // Staff's fields are copied by name from any event, which the compiler cannot follow.
  return { ...place, ...fields, ...origin, ...change } as ShownEvent;
}

/** What the event does to the log of messages, so that a client can keep its own copy up to date. */
function logChangeOf(
  event: Event,
  caller: Pick<Caller, "role">,
  journal: JournalReader,
): LogChange<ShownMessage> | undefined {
  const { seq, at, turn, message, dropsFrom, cutsFrom, takesMessage } = event;
  if ((message ?? dropsFrom ?? takesMessage ?? cutsFrom) === undefined) return undefined;
  const shown = message && showMessage({ seq, turn, message: { ...message, at } }, caller, journal);
  return { message: shown, dropsFrom, cutsFrom, takesMessage };
}

/** The text of a reply that its user was shown. */
export const shownText = (event: Event, { read }: Pick<Values, "read">): string | undefined =>
  event.type === "model.finished" && event.shown && event.reply
    ? spokenText(read(event.reply))
    : undefined;

/** Puts stored values back in the place of their pointers. */
export const expand = (fields: object, { read }: Pick<Values, "read">): Record<string, Json> =>
  mapValues(fields as Record<string, Ref>, (value) =>
    storedId(value) ? read(value) : (value as never),
  );

/** The ends of a turn, a node and a tool call have names of their own in the API. */
const ENDS: Record<string, ShownType> = {
  turn: "turn.ended",
  node: "node.finished",
  tool: "tool.finished",
};

export function shownTypeOf(event: Event): ShownType {
  if (event.type === "run.started" && event.run.kind === "node") return "node.started";
  if (event.type !== "run.ended") return event.type;
  return ENDS[event.kind] ?? event.type;
}

const cardIn = ({ card }: Event, { read }: Pick<Values, "read">): Json | undefined =>
  card && read(card.data);

function forStaff(event: Event, values: Pick<Values, "read">): object {
  const { seq, at, turn, type, path, decided, ...fact } = event;
  if (event.type === "ask.opened") return { ask: showAsk(event.ask, values) };
  if (event.type === "run.started") {
    const run = expand(event.run, values);
    return run.kind === "node" ? { node: run.name, run } : { run };
  }

  const fields = expand({ ...fact, secrets: undefined, pieces: undefined }, values);
  if (event.type === "model.finished") return { ...fields, text: shownText(event, values) };
  if (event.type === "tool.returned") return { ...fields, result: undefined };
  if (event.type !== "run.ended") return fields;

  const { output, status, callId, name } = fields;
  if (endsTurn(event)) {
    return { status, output, reason: showReason(event, { role: "staff" }) };
  }
  const { reason } = event;
  if (event.kind === "node") return { node: name, status, output, reason };
  if (event.kind !== "tool") return fields;
  return { tool: name, callId, ok: !reason, result: output, reason, card: cardIn(event, values) };
}

/**
 * Gives a user's view of an event. It is built field by field, so that a new field stays hidden
 * until it is named here.
 */
function forUser(event: Event, journal: JournalReader): ShownBody | undefined {
  const values = excerpting(journal.values);
  switch (event.type) {
    case "turn.started":
    case "input.taken":
      return event.isFollowUp
        ? { type: event.type }
        : { type: event.type, input: values.read(event.input), messageId: event.messageId };
    case "status.changed":
      return { type: event.type, status: event.status };

    case "model.started":
      return { type: event.type };
    case "model.finished":
      return { type: event.type, call: event.call, text: shownText(event, values) };
    case "tool.started":
      return { type: event.type, tool: event.tool, callId: event.callId };
    case "ask.opened":
      return event.ask.for === "user"
        ? { type: event.type, ask: showAsk(askAsSeenBy({ role: "user" }, event.ask), values) }
        : undefined;
    case "ask.answered":
    case "ask.closed": {
      if (askOf(event.askId, journal)?.for !== "user") return undefined;
      if (event.type === "ask.closed") return { type: event.type, askId: event.askId };
      return {
        type: event.type,
        askId: event.askId,
        decision: event.decision,
        by: event.author === "staff" ? undefined : event.by,
        author: event.author,
        name: event.name,
      };
    }
    case "run.ended": {
      const { status, name: tool, callId } = event;
      if (event.kind === "tool" && callId)
        return {
          type: "tool.finished",
          tool,
          callId,
          ok: status === "done",
          isWrite: isEndOfWrite(event, journal.state.shared.calls) || undefined,
          card: cardIn(event, values),
        };
      if (!endsTurn(event)) return undefined;
      const output = status === "done" ? values.read(event.output) : null;
      return { type: "turn.ended", status, output, reason: showReason(event, { role: "user" }) };
    }
    default:
      return undefined;
  }
}
