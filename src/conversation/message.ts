import type { Ref, Values } from "../run/values.ts";
import { paragraphs, textOf } from "../util/text.ts";

export const AUTHORS = ["user", "agent", "staff"] as const;

/** Who really said something, or decided it. */
export interface Speaker {
  author: (typeof AUTHORS)[number];
  /** A member of staff's id, which only staff may see. */
  by?: string;
  /** A member of staff's name, from the `name` claim of their token. */
  name?: string;
}

/** One piece of a message. An input that is not text is kept as its JSON. */
export type Part = { type: "text"; value: Ref };

export interface Message extends Speaker {
  /** Its side of the conversation. Staff may speak on either. */
  role: "user" | "assistant";
  parts: Part[];
  /** It waits for its turn. */
  queued?: true;
  /** The id of the ask that it answers. A user's message without one is an input. */
  answers?: string;
  /** The run that put this question, or that got this reply. */
  path?: string;
  /** A chat client's own id for the message. */
  clientId?: string;
  /** Names its text in a chat's stream, where the text may have come before the message. */
  streamId?: string;
}

/** A message of the history that a chat client brought with it when its chat began. */
export type EarlierMessage = { role: Message["role"]; content: string };

export const partsFrom = (value: Ref): Part[] => [{ type: "text", value }];

export const contentOf = ({ parts }: Message, { read }: Pick<Values, "read">): string =>
  paragraphs(...parts.map(({ value }) => textOf(read(value))));
