/**
 * What the second script makes of a text. A page may get its two scripts from different releases, so
 * fields and tags may be added here, but none may change its meaning.
 */
export type Piece = string | { tag: string; children: Piece[]; href?: string; start?: number };

export type Parse = (text: string) => Piece[];
