import { InvalidArgumentError } from "commander";
import { isObject, type JsonObject, parseJson } from "../src/util/json.ts";

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(text);
}

export function jsonObject(text: string): JsonObject {
  const parsed = parseJson(text);
  if (parsed.ok && isObject(parsed.value)) return parsed.value;
  throw new InvalidArgumentError('It must be a JSON object, such as {"plan": "gold"}.');
}

export function share(text: string): number {
  if (!/^(0?\.\d+|0|1(\.0*)?)$/.test(text))
    throw new InvalidArgumentError("It must be from 0 to 1.");
  return Number(text);
}

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];
