// Reads a question's JSON Schema for what can be drawn. Any other question is answered by typing.

import { isObject, type Json, type JsonObject } from "../../src/util/json.ts";

export interface Field {
  name: string;
  type: "choice" | "string" | "number" | "integer" | "boolean";
  isRequired: boolean;
  choices: Json[];
  schema: JsonObject;
}

const PLAIN_TYPES = ["string", "number", "integer", "boolean"] as const;

export function choicesIn(schema: Json | undefined): Json[] | undefined {
  if (!isObject(schema)) return undefined;
  if (Array.isArray(schema.enum)) return schema.enum;
  return schema.type === "boolean" ? [true, false] : undefined;
}

/** The fields of an object, if each that it requires is plain. */
export function fieldsIn(schema: Json | undefined): Field[] | undefined {
  if (!isObject(schema) || !isObject(schema.properties)) return undefined;
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = Object.entries(schema.properties).flatMap(
    ([name, inner]) => fieldOf(name, inner, required.includes(name)) ?? [],
  );
  const isWhole = required.every((wanted) => fields.some(({ name }) => name === wanted));
  return isWhole && fields.length > 0 ? fields : undefined;
}

function fieldOf(name: string, schema: Json, isRequired: boolean): Field | undefined {
  if (!isObject(schema)) return undefined;
  const choices = Array.isArray(schema.enum) ? schema.enum : [];
  const types = [schema.type].flat();
  const type = choices.length > 0 ? "choice" : PLAIN_TYPES.find((each) => types.includes(each));
  return type && { name, type, isRequired, choices, schema };
}

/** The titles that a form gives its fields, by their names. */
export const titlesIn = (schema: Json | undefined): [string, string][] =>
  (fieldsIn(schema) ?? []).flatMap(({ name, schema: { title } }) =>
    typeof title === "string" ? [[name, title] as [string, string]] : [],
  );

/** What a form's entry stands for. A field that was left empty has no value, and a choice is given by its place. */
export function valueOfField({ type, choices }: Field, entry: string): Json | undefined {
  if (type === "boolean") return entry !== "";
  if (entry === "") return undefined;
  if (type === "choice") return choices[Number(entry)];
  return type === "string" ? entry : Number(entry);
}
