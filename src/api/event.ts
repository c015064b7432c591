// The events that the API gives. Each has the fields that it has in the journal, unless it is named here.

import type { LogChange } from "../conversation/log.ts";
import type { EventMap, Outcome, Reason, Spec } from "../run/events.ts";
import type { Ref } from "../run/values.ts";
import type { Json } from "../util/json.ts";
import type { ShownAsk } from "./ask.ts";
import type { ShownMessage } from "./message.ts";

/** A stored value takes the place of its pointer. If it is too large to show, it is its beginning, as text. */
type Value<Field> = Field extends Ref<infer Stored> ? Stored | string : Field;

export type Expanded<Fields> = {
  [Key in keyof Fields as Exclude<Key, Hidden>]: Value<Fields[Key]>;
};

/** These never leave the task, but for `message`, which any event may carry in the API's own form. */
type Hidden = "secrets" | "pieces" | "message";

/** The fields of an event that users see too. They get only the `Shared` ones, so the rest are optional. */
export type SharedWithUsers<
  Type extends keyof EventMap,
  Shared extends keyof EventMap[Type] = never,
> = Partial<Expanded<EventMap[Type]>> & Expanded<Pick<EventMap[Type], Shared>>;

interface Ending {
  status: Outcome["status"];
  output: Json;
}

/** The types whose fields differ from the journal's. A layer that shows an event in its own way adds it. */
export interface ShownEventMap {
  "run.started": { run: Expanded<Spec> };
  "node.started": { node: string; run: Expanded<Spec> };
  "node.finished": Ending & { node: string; reason?: Reason };
  "turn.ended": Ending & { reason: Reason | null };
  /** `card` is what the tool's `show` made of the result. */
  "tool.finished": {
    tool: string;
    callId: string;
    ok: boolean;
    /** A user is told that the call changed something, so that earlier cards may no longer hold. */
    isWrite?: true;
    card?: Json;
    result?: Json;
    reason?: Reason;
  };
  "ask.opened": { ask: ShownAsk };
  "ask.answered": SharedWithUsers<"ask.answered", "askId" | "decision">;
}

type Fields = ShownEventMap & {
  [Type in Exclude<keyof EventMap, keyof ShownEventMap>]: Expanded<EventMap[Type]>;
};

export type ShownType = keyof Fields;

export type ShownBody<Type extends ShownType = ShownType> = {
  [Each in Type]: { type: Each } & Fields[Each];
}[Type];

/** An event as the API gives it. Narrow it by `type`, or name a type, as in `ShownEvent<"turn.ended">`. */
export type ShownEvent<Type extends ShownType = ShownType> = ShownBody<Type> &
  LogChange<ShownMessage> & {
    seq: number;
    at: string;
    turn: number;
    /** The run that it belongs to. Only staff get it. */
    path?: string;
    /** The member of staff who made the request for the user. Only staff get it. */
    actedBy?: string;
  };

/** Text in flight. `call` is the `seq` of the `model.started` that it belongs to. */
export type LiveText =
  { type: "text.delta"; text: string; call: number } | { type: "text.reset"; call: number };

export const eventsOfType = <Type extends ShownType>(
  events: readonly ShownEvent[],
  type: Type,
): Extract<ShownEvent, { type: Type }>[] =>
  events.filter((event): event is Extract<ShownEvent, { type: Type }> => event.type === type);
