import { isObject, type Json } from "../util/json.ts";

/** What one pass over a value finds out about the cost of checking it against a schema. */
export interface Survey {
  /** How many values it is made of, itself included. */
  parts: number;
  /** Some list in it has two equal items. */
  hasRepeats: boolean;
  /** About how many steps it would take to compare every two items of each of its lists. */
  comparisons: number;
}

export function surveyOf(value: Json): Survey {
  const survey: Survey = { parts: 0, hasRepeats: false, comparisons: 0 };
  const numbers = new Map<string, number>();

  /** Gives equal values the same number. A value's key names its parts by number, so it stays short. */
  function numberOf(each: Json): number {
    const key = keyOf(each);
    survey.parts++;
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return numbers.get(key) as number;
  }

  function keyOf(each: Json): string {
    if (isObject(each)) {
      const fields = Object.entries(each).map(([name, item]) => [numberOf(name), numberOf(item)]);
      return `{${fields.sort()}}`;
    }
    if (!Array.isArray(each)) return JSON.stringify(each);
    const before = survey.parts;
    const items = each.map(numberOf);
    survey.hasRepeats ||= new Set(items).size < items.length;
    survey.comparisons += items.length * (survey.parts - before);
    return `[${items}]`;
  }

  numberOf(value);
  return survey;
}
