import type { Ref } from "../run/values.ts";

export const FILE_TYPES = [
  "image/png",
  "image/jpeg",
  "image/webp",
  "image/gif",
  "application/pdf",
  "text/plain",
] as const;

/** A file as a message or a prompt names it. Its content is stored apart, under its id. */
export type FileRecord = {
  /** The hash of its content, so that a file which is sent twice is stored once. */
  id: string;
  name: string;
  type: (typeof FILE_TYPES)[number];
  bytes: number;
  /** What it usually costs a model to look at it. It is 0 for text, which is sent as text. */
  tokens: number;
  text?: Ref<string>;
};

/** A file on its way to a task. `data` is its content in base64. */
export type Upload = Omit<FileRecord, "text"> & { data: string; text?: string };

/** How a model is told of a file. The name is quoted, since it is the user's own text. */
export const labelOfFile = ({ name, type }: FileRecord): string =>
  `[File ${JSON.stringify(name)}, ${type}]`;
