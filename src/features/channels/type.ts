// What a type of channel is. The built-in ones have nothing that a plugin's lacks, but for email's own handler.

import type { z } from "zod";
import type { Env, Fetch } from "../../harness/run-context.ts";
import type { Json, JsonObject } from "../../util/json.ts";

/** Who has a conversation at a help desk. */
export type DeskStatus = "agent" | "staff" | "closed";

export interface ChannelFile {
  name: string;
  type: string;
  data: Uint8Array;
}

/** A file that could not be fetched has no `data`, and is only named in its message. */
export type ReceivedFile = Omit<ChannelFile, "data"> & { data?: Uint8Array };

interface Words {
  /** The platform's id for it. One that comes again under the same id is dropped. */
  id: string;
  text: string;
  files?: ReceivedFile[];
  /** When it was written, in milliseconds. A "yes" then approves nothing that was asked later. */
  sentAt?: number;
  /** Who had the conversation then, at a help desk. */
  status?: DeskStatus;
}

/** Something that has happened in a thread. */
export type ChannelEvent<Address = Json> = {
  /** A thread is one task. */
  thread: string;
  /** Where replies go. It is stored, so it must hold no secret. */
  address: Address;
  /** The user's id, if the platform has proved it. Anybody else is a visitor. */
  user?: string;
  /** What staff know the user by, such as an email address or a phone number. */
  contact?: string;
} & (
  | ({
      type: "message";
      claims?: JsonObject;
      original?: string;
      /** It proves who the sender is. What was said in the thread before the first such message may be somebody else's. */
      isVerified?: boolean;
    } & Words)
  /** A member of staff has written at the help desk, to the user or to colleagues. */
  | ({ type: "reply" | "note"; by: string; name?: string } & Words)
  | { type: "status"; status: DeskStatus; changedAt: number }
);

/** One thing to send. Only a help desk is given notes and statuses. */
export type ChannelPart =
  | {
      type: "message";
      /** It is Markdown, and may be empty if there are files. */
      text: string;
      files: ChannelFile[];
      author: "agent" | "staff";
      /** It names this message of this task, and is signed. It is the same on every try. */
      token: string;
    }
  | { type: "note"; text: string }
  | { type: "status"; status: "agent" | "staff" };

export interface ChannelContext<Settings> {
  /** The channel's entry in the config, with its templates filled in. */
  settings: Settings;
  env: Env;
  /** It keeps to the config's `hosts`, and follows no redirect. */
  fetch: Fetch;
  /** Is like `fetch`, but throws unless the answer is 2xx. A 4xx other than 408 or 429 is never tried again. */
  request: Fetch;
  now(): number;
}

export interface ChannelType<Settings = JsonObject, Address = Json> {
  /** The keys of its entries, beside `type` and `agent`. Each text is a template over `env`. */
  settings: z.ZodType<Settings>;
  /** A longer text is sent in several parts. */
  maxTextLength?: number;
  /** Staff work there, so hand-offs and takeovers are passed on to it. */
  isDesk?: boolean;
  /**
   * Verifies a webhook, and says what has happened. Returns `undefined` if the request is not the
   * platform's, which is then refused with 401. The events are stored before the platform is answered.
   */
  receive?(
    request: Request,
    context: ChannelContext<Settings>,
  ): Promise<ChannelEvent<Address>[] | undefined>;
  /** Sends one part. If it throws, the part is tried again, and later parts wait. */
  deliver(part: ChannelPart, address: Address, context: ChannelContext<Settings>): Promise<void>;
  /** How many messages the agent may send in a day to all the addresses that have this `key`. */
  dailyLimit?(address: Address, settings: Settings): { key: string; most: number };
  /** Tries the settings for `troika doctor`, and sends nothing. It says what it found, or throws. */
  check?(context: ChannelContext<Settings>): Promise<string>;
}

/** Types a kind of channel, for a plugin's `channels`. */
export const channel = <Settings, Address>(type: ChannelType<Settings, Address>): ChannelType =>
  type as unknown as ChannelType;

declare module "../../config/extensions.ts" {
  interface Plugin {
    channels?: Record<string, ChannelType>;
  }
}
