import type { Ref, Values } from "../run/values.ts";
import { paragraphs, textOf } from "../util/text.ts";
import type { FileRecord } from "./file.ts";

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
export type MessagePart =
  | { type: "text"; value: Ref }
  | { type: "file"; file: FileRecord }
  /** What the user's page said of itself. It is no part of their words. */
  | { type: "context"; value: Ref }
  | ({ type: "card" } & Card)
  | ({ type: "source" } & Citation);

/** A document that a message cites, by the number that stands in its text. */
export type Citation = { source: number; document: string; title: string; url?: string };

/** What a tool's `show` made of a call, for the user to see. */
export interface Card {
  tool: string;
  data: Ref;
}

export interface Message extends Speaker {
  /** The side of the conversation that the message is on. Staff may speak on either side. */
  role: "user" | "assistant";
  parts: MessagePart[];
  /** The message arrived while the task was busy or paused, and had to wait for its turn. */
  queued?: true;
  /** Staff wrote it for each other. Neither the user nor a model is ever given it. */
  note?: true;
  /** The id of the ask that it answers. A user's message without one is an input. */
  answers?: string;
  /** The path of the run that asked this question, or that received this reply. */
  path?: string;
  /** An approval was open, but something else had been said since, so the message decided nothing. */
  isToStaff?: true;
  /** A chat client's own id for the message. */
  clientId?: string;
  /** The id that a client of the task API gave it, by which that client knows it again. */
  clientMessageId?: string;
  /**
   * The id of the message's text in a chat's stream. The text may be streamed before the message is
   * recorded, and this id keeps it from being sent twice.
   */
  streamId?: string;

  /** It tells the user why a message of theirs was refused. No model is given either. */
  isRefusal?: true;
}

/** A message of the history that a chat client brought with it when its chat began. */
export type EarlierMessage = { role: Message["role"]; content: string };

export const partsFrom = (
  value: Ref,
  files: FileRecord[] = [],
  cards: Card[] = [],
): MessagePart[] => [
  { type: "text", value },
  ...files.map((file): MessagePart => ({ type: "file", file })),
  ...cards.map((card): MessagePart => ({ type: "card", ...card })),
];

export const contextParts = (value: Ref | undefined): MessagePart[] =>
  value === undefined ? [] : [{ type: "context", value }];

export const contextOf = ({ parts }: Message): Ref | undefined =>
  parts.find((part) => part.type === "context")?.value;

export const textsOf = ({ parts }: Message): Ref[] =>
  parts.flatMap((part) => (part.type === "text" ? [part.value] : []));

export const filesOf = ({ parts }: Message): FileRecord[] =>
  parts.flatMap((part) => (part.type === "file" ? part.file : []));

export const cardsOf = ({ parts }: Message): Card[] => parts.filter((part) => part.type === "card");

export const sourcesOf = ({ parts }: Message): Citation[] =>
  parts.filter((part) => part.type === "source").map(({ type, ...source }) => source);

export const contentOf = (message: Message, { read }: Pick<Values, "read">): string =>
  paragraphs(...textsOf(message).map((value) => textOf(read(value))));

/** Whether staff wrote the message to the user of their own accord, and not as the output of a turn. */
export const isStaffReply = ({ role, author, note, streamId }: Message): boolean =>
  role === "assistant" && author === "staff" && !note && streamId === undefined;
