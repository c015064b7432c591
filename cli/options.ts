import { InvalidArgumentError } from "commander";
import { isObject, type JsonObject, parseJson } from "../src/run/json.ts";

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(text);
}

export function jsonObject(text: string): JsonObject {
  const parsed = parseJson(text);
  if (parsed.ok && isObject(parsed.value)) return parsed.value;
  throw new InvalidArgumentError('It must be a JSON object, such as {"plan": "gold"}.');
}
