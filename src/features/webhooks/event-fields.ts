// The fields of a webhook's `data`, for each type of event. The views that make them are in a layer
// above this one, so a test compares these lists with real events.

import type { JsonObject } from "../../util/json.ts";
import type { WebhookEvent } from "./config.ts";

/** The schema of an object with these fields. Those in `inner` have a known shape themselves. */
const fields = (names: string, inner: JsonObject = {}): JsonObject => ({
  properties: { ...Object.fromEntries(names.split(" ").map((name) => [name, true])), ...inner },
});

const reason = fields("code message");

const ask = fields(
  "id kind for message decisions tool callId args data schema choices handOff team restored repeats earlier openedAt expiresAt excerpted",
  { fork: fields("of repeats made"), cap: fields("name used max"), reason },
);

const message = fields(
  "id role content at turn author name by queued replaced note clientMessageId context original undelivered rating comment",
  {
    files: { items: fields("id name type bytes") },
    cards: { items: fields("tool data") },
    sources: { items: fields("source document title url") },
  },
);

const OF_EVERY_EVENT = fields("taskId agent user chat traceId metadata seq turn path actedBy");

const OWN_FIELDS = {
  "turn.started": fields("input messageId isFollowUp configVersion takesMessage cutsFrom"),
  "turn.ended": fields("status output", { reason }),
  "node.started": fields("node run"),
  "node.finished": fields("node status output", { reason }),
  "model.started": fields("model promptHash reserved"),
  "model.finished": fields(
    "model call ok reply text shown fault isAborted usage reported retryAfterMs jitter",
  ),
  "tool.started": fields("tool callId args effect reserved usage"),
  "tool.finished": fields("tool callId ok result card", { reason }),
  "ask.opened": { properties: { ask } },
  "ask.answered": fields("askId decision by author name value note why said messageId isGuarded"),
  "ask.closed": fields("askId"),
  "message.added": fields("dropsFrom cutsFrom takesMessage", { message }),
  "note.added": { properties: { message } },
  "message.rated": fields("messageId rating comment"),
  "task.takenOver": fields("by name releaseAfterSeconds"),
  "task.released": fields("by note"),
} satisfies Record<WebhookEvent, JsonObject>;

export const WEBHOOK_EVENTS: string[] = Object.keys(OWN_FIELDS);

/** The schema of `data` for a webhook that lists these events. */
export const dataSchemaOf = (events: WebhookEvent[]): JsonObject => ({
  ...OF_EVERY_EVENT,
  anyOf: events.map((event) => OWN_FIELDS[event]),
});
