import { z } from "zod";
import { digest } from "../../util/text.ts";
import { FORMATS } from "./passages.ts";

const wellFormed = z.string().overwrite((text) => text.toWellFormed());

export const documentSchema = z.strictObject({
  // A URL's path cannot hold these two, so such a document could never be deleted.
  id: wellFormed
    .min(1)
    .max(1000)
    .regex(/^(?!\.\.?$)/, "cannot be . or .."),
  title: wellFormed.max(1000),
  text: wellFormed,
  url: wellFormed
    .max(2000)
    .regex(/^(https?:\/\/|\/)/i, "must begin with https://, http:// or /")
    .optional(),
  format: z.enum(FORMATS).default("markdown"),
});
export type Document = z.infer<typeof documentSchema>;

export const listedSchema = z.object({
  id: z.string(),
  title: z.string(),
  url: z.string().optional(),
  hash: z.string().describe("It changes whenever any of the document's fields does."),
});
export type Listed = z.infer<typeof listedSchema>;

export const hashOfDocument = ({ id, title, text, url, format }: Document): string =>
  digest(JSON.stringify([id, title, text, url, format]));

export interface DocumentPage {
  documents: Listed[];
  cursor: string | null;
  passages: number;
  pending: number;
  embeddingError?: string;
}

/** A passage that a search has found. */
export type Hit = { document: string; title: string; url?: string; text: string };
