import type { EarlierMessage } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import type { Values } from "../../run/values.ts";
import type { JsonObject } from "../../util/json.ts";
import { type Caller, isStaff } from "../access.ts";
import type { Host } from "../host.ts";
import { Journal } from "../journal/journal.ts";
import type { Identity } from "../journal/state.ts";
import type { Sending } from "./send.ts";

export interface Start
  extends Sending,
    Omit<Identity, "metadata" | "user" | "byStaff" | "isSideCall"> {
  /** It is a side call. The field is named as in the `task.created` event. */
  aside?: true;
  metadata?: JsonObject;
  history?: EarlierMessage[];
}

/** A task with no input yet. Nothing of it is stored before its first commit. */
export function create(host: Host, caller: Caller, start: Omit<Start, "input">): Journal {
  const { id, agent, traceId, origin, parentSpan, chat, aside, trial, metadata, history } = start;

  const { configs } = host;
  const config = configs.compile(start.config.text);
  const plain = ({ keep }: Values): Event<"task.created"> => ({
    seq: 1,
    at: host.clock.now(),
    type: "task.created",
    turn: 0,
    id,
    agent,
    user: caller.id,
    actedBy: caller.actedBy,
    byStaff: isStaff(caller) || undefined,
    traceId,
    origin,
    parentSpan,
    chat,
    aside,
    trial,
    metadata: metadata && keep(metadata),
    history: history?.length ? keep(history) : undefined,
  });
  return Journal.create(host, (values) =>
    configs.extensions.features.reduce(
      (created, feature) => feature.amendCreation?.(created, config, values) ?? created,
      plain(values),
    ),
  );
}
