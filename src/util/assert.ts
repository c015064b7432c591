/** Returns a value that must be present. Its absence is a bug, so this throws. */
export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`Expected ${what}.`);
  return value;
}
