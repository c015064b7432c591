// JSON may write a number with more digits than JavaScript's doubles hold, and `JSON.parse` then
// rounds it without a word. These find such numbers by the text in which they were written.

/** Only text that matches this can hold a number that parsing would change. */
const LONG_NUMBER = /\d[\d.]{15}|\d[eE][-+]?\d{3}/;

/** Like `JSON.parse`, with each number replaced by what `change` makes of it and of its text. */
export function parseNumbersWith<T>(
  text: string,
  change: (value: number, written: string) => unknown,
): T {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source ? change(value, context.source) : value,
  );
}

/** Whether a number is an integer too long for a double, which is likely an id, or out of range. */
export const isTooLong = (value: number, written: string): boolean =>
  !Number.isFinite(value) || (/^[-+]?\d+$/.test(written) && !Number.isSafeInteger(value));

/** Whether any digit would differ if the number were written out again. */
export const losesDigits = (value: number, written: string): boolean =>
  isTooLong(value, written) || significantDigits(written) !== significantDigits(`${value}`);

function significantDigits(number: string): string {
  const digits = number.replace(/[eE].*|\D/g, "");
  return digits.slice(digits.search(/[1-9]|$/), digits.search(/(?<!0)0*$/));
}
