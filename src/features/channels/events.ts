import type { Ref } from "../../run/values.ts";
import type { JsonObject } from "../../util/json.ts";

/** Where a task's messages go. */
export interface Destination {
  name: string;
  address: Ref;
  contact?: string;
  isDesk?: boolean;
  maxTextLength?: number;
  /** A config that has the channel, for when the task's object has yet to hear of one. */
  configVersion: string;
}

declare module "../../run/events.ts" {
  interface EventMap {
    "channel.addressed": Destination;
    /** The sender has proved who they are. The open turn goes on with these claims. */
    "channel.verified": { claims: Ref<JsonObject> };
    /** The help desk says who has had the conversation since this time, by its own clock. */
    "channel.status": { status: "agent" | "staff" | "closed"; changedAt: number };
    /** `of` is the `seq` of the event that was to be sent. Unless it `isFinal`, it is still being tried. */
    "message.undelivered": { of: number; reason: string; isFinal: boolean };
    /** An approval, or a takeover that overtook a release, has been delivered. Or an event that was undelivered has after all. */
    "message.delivered": { of: number };
    "notify.requested": Destination;
    "notify.confirmed": object;
    "notify.stopped": object;
  }
}

declare module "../../conversation/message.ts" {
  interface Message {
    /** It was written on the task's channel, and so is never sent there. */
    isFromChannel?: true;
    /** When the user wrote it by the platform's clock, and who had the conversation then. */
    written?: { at: number; status?: "agent" | "staff" | "closed" };
    /** The whole of a mail whose quotes or signature have been cut. */
    original?: Ref<string>;
  }
}
