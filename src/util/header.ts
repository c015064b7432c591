/**
 * Spells text so that `fetch` sends it as UTF-8, which is how a Worker reads a header. `fetch` sends each
 * character of a header as one byte, and refuses any character past Latin-1.
 */
export const asHeaderValue = (text: string): string =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
