import assert from "node:assert/strict";
import { isRefusal, type Refusal } from "../task/access.ts";

/** Fails the test at a refusal, so that its message is seen in place of a later symptom. */
export function accepted<Result>(result: Result | Refusal): Result {
  if (isRefusal(result)) assert.fail(`refused with ${result.status}: ${result.error.message}`);
  return result;
}

/** Copies a value through JSON, so that the two sides share no object, as over a network. */
export const overWire = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));
