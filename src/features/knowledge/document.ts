import { z } from "zod";
import { digest } from "../../util/text.ts";
import { FORMATS } from "./blocks.ts";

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
  sourceHash: z
    .string()
    .optional()
    .describe("Its hash as a sync last sent it. If `hash` differs, it has been edited since."),
});
export type Listed = z.infer<typeof listedSchema>;

export const hashOfDocument = ({ id, title, text, url, format }: Document): string =>
  digest(JSON.stringify([id, title, text, url, format]));

/** What a sync asks for: the documents whose sources have changed, and those whose sources are gone. */
export const syncSchema = z.strictObject({
  documents: z.array(documentSchema).default([]),
  remove: z.array(documentSchema.shape.id).default([]),
  force: z.boolean().default(false).describe("Overrides conflicts."),
});
export type SyncRequest = z.infer<typeof syncSchema>;

const conflictSchema = z.object({
  id: z.string(),
  reason: z
    .enum(["edited", "removed", "unsynced"])
    .describe(
      "`unsynced` means that the stored document differs, and no sync is known to have sent it.",
    ),
});
export type Conflict = z.infer<typeof conflictSchema>;

export const syncResultSchema = z.object({
  saved: z.array(z.string()),
  removed: z.array(z.string()),
  conflicts: z.array(conflictSchema),
});
export type SyncResult = z.infer<typeof syncResultSchema>;

export interface DocumentPage {
  documents: Listed[];
  cursor: string | null;
  passages: number;
  pending: number;
  embeddingError?: string;
}

/** A passage that a search has found. */
export type Hit = { document: string; title: string; url?: string; text: string };
