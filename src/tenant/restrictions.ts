import type { Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { metaOf } from "./schema.ts";

export interface Restriction {
  /** Tokens that were issued to the user up to this time are void. It is 0 if none were revoked. */
  revokedAt: number;
  isBlocked: boolean;
}

export const UNRESTRICTED: Restriction = { revokedAt: 0, isBlocked: false };

/**
 * What a Worker keeps of all restrictions: a bit for each of many groups of users, which is set if some
 * user of that group has one. It then need ask about those users only, and only once for each `version`.
 */
export interface RestrictionFilter {
  version: number;
  bits: Uint8Array;
}

const FILTER_BYTES = 2 ** 15;

function placeOf(user: string): [byte: number, mask: number] {
  const group = Number.parseInt(digest(user).slice(0, 6), 16);
  return [(group >> 3) % FILTER_BYTES, 1 << (group & 7)];
}

export function mayBeRestricted(user: string, { bits }: RestrictionFilter): boolean {
  const [byte, mask] = placeOf(user);
  return ((bits[byte] ?? 0) & mask) !== 0;
}

/** The users who are blocked, or whose tokens have been revoked. They are known only by a hash of their id. */
export class Restrictions {
  readonly #storage: Storage;
  #filter: RestrictionFilter;

  constructor(storage: Storage) {
    this.#storage = storage;
    const meta = metaOf(storage);
    this.#filter = {
      version: meta.get("restrictions") ?? 0,
      bits: new Uint8Array(meta.get("restricted") ?? new ArrayBuffer(FILTER_BYTES)),
    };
  }

  filterAfter(version: number): RestrictionFilter | undefined {
    return this.#filter.version > version ? this.#filter : undefined;
  }

  of(user: string): Restriction {
    const query = "SELECT revokedAt, isBlocked FROM restrictions WHERE user = ?";
    const [row] = this.#storage.exec<Restriction>(query, digest(user));
    return row ? { revokedAt: row.revokedAt, isBlocked: Boolean(row.isBlocked) } : UNRESTRICTED;
  }

  change(user: string, change: Partial<Restriction>): RestrictionFilter {
    const { exec, transaction } = this.#storage;
    const { revokedAt, isBlocked } = { ...this.of(user), ...change };
    const filter = { version: this.#filter.version + 1, bits: this.#filter.bits.slice() };
    const [byte, mask] = placeOf(user);
    filter.bits[byte] = (filter.bits[byte] ?? 0) | mask;
    const meta = metaOf(this.#storage);
    transaction(() => {
      exec(
        "INSERT OR REPLACE INTO restrictions VALUES (?, ?, ?)",
        digest(user),
        revokedAt,
        Number(isBlocked),
      );
      meta.set("restrictions", filter.version);
      meta.set("restricted", filter.bits.buffer);
    });
    this.#filter = filter;
    return filter;
  }
}
