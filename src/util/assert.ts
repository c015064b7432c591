/** A value that the code relies on being there. Its absence is a bug, and is not papered over. */
export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`Expected ${what}.`);
  return value;
}
