// How images and PDFs get into a request to a model.

import { Buffer } from "node:buffer";
import type { FileRecord } from "../../conversation/file.ts";
import { unlessEmpty } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { paragraphs } from "../../util/text.ts";
import type { Model } from "../config.ts";
import { tokensOfFile } from "./estimate.ts";
import type { Message, Prompt } from "./prompt.ts";
import type { Content } from "./upload.ts";

const base64Bytes = ({ bytes }: FileRecord): number => 4 * Math.ceil(bytes / 3);

export const filesIn = ({ messages }: Pick<Prompt, "messages">): FileRecord[] =>
  messages.flatMap((message) => (message.role === "user" && message.files) || []);

/** Files may take this share of a model's context window. */
const FILES_SHARE = 0.6;

/** Leaves in a prompt the newest files that fit, of those that the model accepts and has not refused. */
export function withFittingFiles(prompt: Prompt, model: Model, refused: string[] = []): Prompt {
  const left = {
    tokens: model.contextTokens * FILES_SHARE,
    bytes: LIMITS.promptFileBytes as number,
  };
  return withFilesWhere(prompt, (file) => {
    const isAccepted = model.accepts.includes(file.type === "application/pdf" ? "pdf" : "image");
    if (!isAccepted || refused.includes(file.id)) return false;
    // A long PDF that would fit at its usual cost is worth trying, so only images count at their most.
    const tokens = file.type === "application/pdf" ? file.tokens : tokensOfFile(file, model);
    if (tokens > left.tokens || base64Bytes(file) > left.bytes) return false;
    left.tokens -= tokens;
    left.bytes -= base64Bytes(file);
    return true;
  });
}

/**
 * Asks of each file whether it stays, from the newest message back. The model is told that it cannot
 * see the others, so that it does not make their content up.
 */
export function withFilesWhere(prompt: Prompt, stays: (file: FileRecord) => boolean): Prompt {
  if (filesIn(prompt).length === 0) return prompt;
  const fitted = prompt.messages.toReversed().map((message): Message => {
    if (message.role !== "user" || !message.files) return message;
    const files = message.files.filter(stays);
    const unseen = message.files.filter((file) => !files.includes(file));
    if (unseen.length === 0) return message;
    const names = unseen.map(({ name }) => JSON.stringify(name)).join(", ");
    const content = paragraphs(message.content, `[You cannot see the content of ${names}.]`);
    return { role: "user", content, files: unlessEmpty(files) };
  });
  return { ...prompt, messages: fitted.reverse() };
}

/** A file as an API writes it. `data` stands for its base64, which is filled in as the request leaves. */
export type WireFile = Pick<FileRecord, "name" | "type"> & { data: string };

export const dataUrlOf = ({ type, data }: WireFile): string => `data:${type};base64,${data}`;

/**
 * Streams files from storage into a request's body, so that many tasks can send them at once. An API
 * writes a mark where a file's data belongs. The mark is random, so no text in the prompt can pass for it.
 */
export class FileSplicer {
  readonly #mark = crypto.randomUUID();
  readonly #files: FileRecord[] = [];

  stand(file: FileRecord): WireFile {
    const data = `${this.#mark}${this.#files.push(file) - 1}${this.#mark}`;
    return { name: file.name, type: file.type, data };
  }

  /** Gives a request's body with each file's data in the place of its mark. */
  fill(body: string, piecesOf: (fileId: string) => Iterable<string>): Content {
    const parts = body
      .split(this.#mark)
      .map((text, index) => (index % 2 === 1 && this.#files[Number(text)]) || text);
    const bytes = parts
      .map((part) => (typeof part === "string" ? Buffer.byteLength(part) : base64Bytes(part)))
      .reduce((sum, each) => sum + each);
    const pieces = parts
      .values()
      .flatMap((part) => (typeof part === "string" ? [part] : piecesOf(part.id)));
    return { bytes, pieces };
  }
}
