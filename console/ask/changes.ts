import { isObject } from "../../src/util/json.ts";
import type { Json } from "../api/shapes.ts";
import { clip } from "../format.ts";

const SHOWN_CHARS = 80;

const shown = (value: Json | undefined): string => clip(JSON.stringify(value), SHOWN_CHARS);

/** Says how edited arguments differ from those that were asked about, one field at a time. */
export function changesBetween(
  was: Json | undefined,
  now: Json | undefined,
  path: string[] = [],
): string[] {
  if (isObject(was) && isObject(now)) {
    const names = Object.keys({ ...was, ...now });
    return names.flatMap((name) => changesBetween(was[name], now[name], [...path, name]));
  }
  if (JSON.stringify(was) === JSON.stringify(now)) return [];
  const field = path.join(".") || "arguments";
  if (now === undefined) return [`${field} removed`];
  if (was === undefined) return [`${field} set to ${shown(now)}`];
  return [`${field} from ${shown(was)} to ${shown(now)}`];
}
