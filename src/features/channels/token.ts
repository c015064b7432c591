// A token names one event of one task. It must fit before the @ of an address, where case may be lost, so it is in
// base 36. It is signed with the task's own secret, which outlives any change of the admin key.

import { timingSafeEqual } from "node:crypto";
import type { JournalReader } from "../../task/journal/reader.ts";

const WIDTHS = { task: 25, seq: 5, signature: 13 };

export const TOKEN_LENGTH = WIDTHS.task + WIDTHS.seq + WIDTHS.signature;

/** A token that is made for one purpose serves no other. */
type Purpose = "reply" | "link";

const inBase36 = (hex: string, width: number): string =>
  BigInt(`0x${hex}`).toString(36).padStart(width, "0");

export function tokenFor(seq: number, purpose: Purpose, journal: JournalReader): string {
  const signature = journal.sign(`channel ${purpose} ${seq}`);
  return (
    inBase36(journal.state.id, WIDTHS.task) +
    inBase36(seq.toString(16), WIDTHS.seq) +
    inBase36(signature.slice(0, 16), WIDTHS.signature)
  );
}

/** The id of the task that a token names, if it has a token's form. Only that task can tell whether it is true. */
export function taskIdOfToken(token: string): string | undefined {
  if (token.length !== TOKEN_LENGTH || /[^0-9a-z]/.test(token)) return undefined;
  const number = [...token.slice(0, WIDTHS.task)].reduce(
    (sum, digit) => sum * 36n + BigInt(Number.parseInt(digit, 36)),
    0n,
  );
  const id = number.toString(16).padStart(32, "0");
  return id.length === 32 ? id : undefined;
}

/** The `seq` that a token names, if this task made it. */
export function seqOfToken(
  token: string,
  purpose: Purpose,
  journal: JournalReader,
): number | undefined {
  if (!taskIdOfToken(token)) return undefined;
  const seq = Number.parseInt(token.slice(WIDTHS.task, WIDTHS.task + WIDTHS.seq), 36);
  return timingSafeEqual(Buffer.from(token), Buffer.from(tokenFor(seq, purpose, journal)))
    ? seq
    : undefined;
}
