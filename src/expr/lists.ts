// The functions on lists that CEL lacks.

import type { Environment } from "@marcbachmann/cel-js";
import Big from "big.js";
import { LIMITS } from "../util/limits.ts";

export function addListFunctions(cel: Environment): void {
  cel.registerFunction("list.sum(): dyn", sumOf);
  cel.registerFunction("list.min(): dyn", (list: unknown[]) => extremeOf(list, (a, b) => b < a));
  cel.registerFunction("list.max(): dyn", (list: unknown[]) => extremeOf(list, (a, b) => b > a));
  cel.registerFunction("list.flatten(): list", (list: unknown[]) => list.flat());
  cel.registerFunction("range(int): list<int>", rangeOf);
  cel.registerFunction("range(double): list<int>", rangeOf);
}

const isNumber = (value: unknown): value is number | bigint =>
  typeof value === "number" || typeof value === "bigint";

/** Decimals are added as they are written, so that prices of 0.1 and 0.2 come to 0.3. */
function sumOf(list: unknown[]): number | bigint {
  if (!list.every(isNumber)) throw new Error("sum() needs a list of numbers");
  if (list.every((each) => typeof each === "bigint")) return list.reduce((a, b) => a + b, 0n);
  return list.reduce((sum, each) => sum.plus(String(each)), new Big(0)).toNumber();
}

type Ordered = number | bigint | string | Date;

const ORDERED_KINDS = [
  isNumber,
  (value: unknown) => typeof value === "string",
  (value: unknown) => value instanceof Date,
];

function extremeOf(list: unknown[], isBetter: (best: Ordered, other: Ordered) => boolean): Ordered {
  if (list.length === 0) throw new Error("an empty list has no min() or max()");
  if (!ORDERED_KINDS.some((isOfKind) => list.every(isOfKind)))
    throw new Error("min() and max() need a list of numbers, of texts or of timestamps");
  return (list as Ordered[]).reduce((best, other) => (isBetter(best, other) ? other : best));
}

function rangeOf(count: number | bigint): bigint[] {
  const length = Number(count);
  if (!Number.isInteger(length) || length > LIMITS.rangeItems)
    throw new Error(`range() needs a whole number of at most ${LIMITS.rangeItems}`);
  return Array.from({ length }, (_, index) => BigInt(index));
}
