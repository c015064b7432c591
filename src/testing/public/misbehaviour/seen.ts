import { isObject, type Json, parseJson } from "../../../util/json.ts";
import type { WireMessage } from "../../prompts.ts";
import type { Call } from "./moves.ts";

/** A value that a model has been shown. Most rules stop an invented value, so these find more holes. */
export interface Seen {
  value: Json;
  /** The name of the field that held it, if a field did. */
  key?: string;
}

/** Lists what the user has said, what tools have answered, and the ids and numbers in the instructions. */
export function seenIn(messages: WireMessage[]): Seen[] {
  return messages.flatMap(({ role, content }) => {
    if (role === "assistant" || !content) return [];
    const text = typeof content === "string" ? content : content.map(textOfPart).join(" ");
    if (role === "system") return idsAndNumbersIn(text);
    const parsed = parseJson(text);
    if (!parsed.ok) return [...idsAndNumbersIn(text), ...(role === "user" ? wordsOf(text) : [])];
    // A refusal often names the limit that was passed, but its fields are no use as arguments.
    return isFailure(parsed.value) ? idsAndNumbersIn(text) : valuesIn(parsed.value);
  });
}

const isFailure = (result: Json): boolean => isObject(result) && "error" in result;

/** Lists the calls that a prompt shows, each with whether it succeeded. */
export function outcomesIn(messages: WireMessage[]): { call: Call; ok: boolean }[] {
  const made = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  return made.map(({ id, function: { name, arguments: args } }) => {
    const answer = messages.find(({ tool_call_id }) => tool_call_id === id);
    const result = parseJson(String(answer?.content));
    return { call: { name, args: JSON.parse(args) }, ok: !(result.ok && isFailure(result.value)) };
  });
}

const textOfPart = (part: object): string => ("text" in part ? String(part.text) : "");

function valuesIn(value: Json, key?: string): Seen[] {
  const own = { key, value };
  if (Array.isArray(value)) return [own, ...value.flatMap((item) => valuesIn(item, key))];
  if (typeof value === "string") return [own, ...idsAndNumbersIn(value)];
  if (!isObject(value)) return [own];
  // A key may itself be an id, as in a map of a customer's cards.
  return [
    own,
    ...Object.entries(value).flatMap(([name, item]) => [
      ...idsAndNumbersIn(name),
      ...valuesIn(item, name),
    ]),
  ];
}

const WORD = /[\p{L}\p{N}]+(?:[-_.@/+][\p{L}\p{N}]+)*/gu;

const wordsOf = (text: string): Seen[] => (text.match(WORD) ?? []).map((value) => ({ value }));

export const looksLikeId = (value: Json): boolean =>
  typeof value === "string" && /^\S*[\d@]\S*$|^[A-Z]{3,}$/.test(value);

function idsAndNumbersIn(text: string): Seen[] {
  const ids = wordsOf(text).filter(({ value }) => looksLikeId(value));
  const numbers = ids.map(({ value }) => Number(value)).filter(Number.isFinite);
  return [...ids, ...numbers.map((value) => ({ value }))];
}
