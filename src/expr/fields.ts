// Finds a field that an expression reads, and that no value of a JSON Schema can have.

import { catching, isObject, type Json, type JsonObject } from "../util/json.ts";
import {
  listIn,
  mapIn,
  namesIn,
  type Outline,
  outlineOf,
  type Selector,
  schemasOfKey,
} from "./outline.ts";
import type { Step } from "./reads.ts";
import { partsOf } from "./validate.ts";

export interface UnknownField {
  /** The names that lead to it, and its own. */
  path: string;
  name: string;
  /** The fields that there are in its place. */
  known: string[];
}

/** Returns the first step that leads nowhere. A schema that cannot be applied rules nothing out. */
export function unknownField(schema: JsonObject, steps: Step[]): UnknownField | undefined {
  const found = catching(() => follow(schema, steps));
  return found.ok ? found.value : undefined;
}

function follow(schema: JsonObject, steps: Step[]): UnknownField | undefined {
  const { root, targetOf } = partsOf(schema);
  const possible: Selector = {
    targetOf,
    branches: (union) => union.filter(mayHoldFields),
    consequences: consequencesOf,
  };
  const certain: Selector = { ...possible, consequences: () => [] };
  let written: Json[] = [root];
  for (const [index, step] of steps.entries()) {
    const outline = outlineOf(written, possible);
    // These schemas may come from different branches, so each must rule the field out by itself.
    const isClosed =
      outline.isClosed &&
      written.filter(mayHoldFields).every((each) => outlineOf([each], certain).isClosed);
    if (typeof step !== "string") {
      // What looks like an item may be a field of an object, under a name that is computed.
      written = outline.schemas.flatMap(itemSchemasOf);
      continue;
    }
    written = schemasOfKey(outline, step).filter(Boolean);
    const known = namesIn(outline);
    if (isClosed && written.length === 0 && !known.has(step)) {
      const names = steps.slice(0, index + 1).filter((each) => typeof each === "string");
      return { path: names.join("."), name: step, known: [...known] };
    }
    if (!isClosed && hasAlternatives(outline)) return undefined;
  }
  return undefined;
}

/** A branch that only allows null, say, has no fields, and so opens nothing. */
function mayHoldFields(schema: Json): boolean {
  if (!isObject(schema)) return schema === true;
  return [schema.type ?? "object"].flat().some((type) => type === "object" || type === "array");
}

const consequencesOf = (schema: JsonObject): Json[] => [
  ...[schema.then, schema.else].filter(isObject),
  ...[schema.dependentSchemas, schema.dependencies].flatMap((each) => Object.values(mapIn(each))),
];

const hasAlternatives = ({ schemas }: Outline): boolean =>
  schemas.some((each) => each.anyOf ?? each.oneOf ?? consequencesOf(each)[0]);

function itemSchemasOf({ prefixItems, items, additionalItems }: JsonObject): Json[] {
  const first = listIn(prefixItems ?? items);
  const rest = Array.isArray(items) ? additionalItems : items;
  return first.length > 0 ? [...first, rest ?? true] : [rest ?? []].flat();
}
