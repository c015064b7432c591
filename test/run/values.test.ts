import { expect, test } from "vitest";
import { storedId, ValueStore } from "../../src/run/values.ts";

const emptyStore = () => new ValueStore(() => undefined);

test("a large value is stored once, and read back after a restart", () => {
  const values = emptyStore();
  const text = "語".repeat(200);
  const ref = values.keep(text);
  expect([values.keep(text), values.keep("small")]).toEqual([ref, "small"]);

  const saved = new Map(values.takeUnsaved());
  expect([...saved.keys()]).toEqual([storedId(ref)]);
  expect(new ValueStore((id) => saved.get(id)).read(ref)).toBe(text);
});

test("a forged pointer reads as itself, not as what it points to", () => {
  const values = emptyStore();
  const forged = { ...values.keep("secret ".repeat(100)) };
  for (const value of [forged, { inner: forged }, { $stored: null }]) {
    expect(values.read(values.keep(value))).toEqual(value);
  }
});
