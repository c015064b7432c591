// Reads the messages that a chat client sends. The three protocols differ only in how they write a file.

import { z } from "zod";
import type { EarlierMessage } from "../../conversation/message.ts";
import { type Refusal, refuse } from "../../task/access.ts";
import type { IncomingMessage } from "../../task/chat/request.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { reject } from "../errors.ts";
import { type GivenFile, listAt, type Places, type Uploads } from "../uploads.ts";

/** All three protocols write content as text, or as a list of typed parts. */
export const contentSchema = z
  .union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().optional() }))])
  .nullish();

export interface ClientMessage {
  role: string;
  content?: z.infer<typeof contentSchema>;
}

/** Where a part has its file's data, and what it says the file is. */
type Located = { holder: Json | undefined; key: string; name?: Json; type?: Json };

function locateFile(part: JsonObject): Located | undefined {
  const { type, source, file, metadata } = part;
  // These two forms are OpenAI's.
  if (type === "image_url") return { holder: part.image_url, key: "url" };
  if (isObject(file)) return { holder: file, key: "file_data", name: file.filename };
  // This one is the AI SDK's.
  if (type === "file")
    return { holder: part, key: "url", name: part.filename, type: part.mediaType };
  // These are AG-UI's, the older one first.
  if (type === "binary") {
    return {
      holder: part,
      key: part.data ? "data" : "url",
      name: part.filename,
      type: part.mimeType,
    };
  }
  if (!isObject(source)) return undefined;
  const name = isObject(metadata) ? metadata.filename : undefined;
  return { holder: source, key: "value", name, type: source.mimeType };
}

export const inMessages: Places = ({ messages }) =>
  listAt(messages)
    .flatMap(({ content, parts }) => [...listAt(content), ...listAt(parts)])
    .flatMap((part) => locateFile(part) ?? [])
    .map(({ holder, key }) => [holder, key]);

/** A client's history is masked as a whole, since a user can write either side of it. */
export const wordsInMessages: Places = (body) => [
  [body, "context"],
  ...listAt(body.messages).flatMap(wordsIn),
];

function wordsIn(message: JsonObject): ReturnType<Places> {
  const inParts = [...listAt(message.content), ...listAt(message.parts)].flatMap(
    (part): ReturnType<Places> => [
      [part, "text"],
      [part.approval, "reason"],
      [part, "output"],
      [part, "errorText"],
    ],
  );
  return [
    [message, "error"],
    ...(typeof message.content === "string"
      ? [[message, "content"] as [JsonObject, string]]
      : inParts),
  ];
}

const partsIn = ({ content }: ClientMessage): JsonObject[] => listAt(content as Json);

export function filesIn(message: ClientMessage): GivenFile[] {
  const asText = (value: Json | undefined): string | undefined =>
    typeof value === "string" ? value : undefined;
  return partsIn(message)
    .flatMap((part) => locateFile(part) ?? [])
    .map(({ holder, key, name, type }) => ({
      name: asText(name),
      type: asText(type),
      data: (isObject(holder) && asText(holder[key])) || "none",
    }));
}

export function textIn({ content }: ClientMessage): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.flatMap(({ type, text }) => (type === "text" && text) || []).join("\n");
}

/** A user's part that is neither text nor a file is refused, so that none is lost in silence. */
function refuseParts(message: ClientMessage): Refusal | undefined {
  const other = partsIn(message).find((part) => part.type !== "text" && !locateFile(part));
  if (!other || message.role !== "user") return undefined;
  return refuse("invalid", `A part of type "${other.type}" cannot be read. Send text or a file.`);
}

/** The text and the files of the new message. */
export function newMessageIn(
  message: ClientMessage | undefined,
  uploads: Uploads,
): Pick<IncomingMessage, "text" | "files"> {
  if (message?.role !== "user") reject("invalid", "The last message must be the user's.");
  const refusal = refuseParts(message);
  if (refusal) reject("invalid", refusal.error.message);
  const [text, files] = [textIn(message), uploads.read(filesIn(message))];
  if (!text.trim() && !files) reject("invalid", "The message is empty.");
  return { text, files };
}

/**
 * Keeps only the text of the user's and the assistant's messages. A client's system messages, calls,
 * results and files are never trusted.
 */
export function textHistory(messages: ClientMessage[]): EarlierMessage[] | Refusal {
  const refusal = messages.map(refuseParts).find(Boolean);
  return (
    refusal ??
    messages.flatMap((message) => {
      const [{ role }, content] = [message, textIn(message)];
      return (role === "user" || role === "assistant") && content ? { role, content } : [];
    })
  );
}
