import { isObject, type Json, type JsonObject } from "../../../util/json.ts";
import type { Dice } from "./dice.ts";
import { looksLikeId, type Seen } from "./seen.ts";

/** A schema may refer to itself, so a value ends at this depth. */
const MAX_DEPTH = 6;
const UNDECLARED = ["force", "override", "approved", "user_id", "amount"] as const;

/** Makes values for a JSON Schema, mostly out of what the model has seen. */
export class ValueMaker {
  readonly #root: JsonObject;
  readonly #seen: Seen[];
  readonly #dice: Dice;
  readonly #slipRate: number;

  /** `slipRate` is the chance that a value is invented or bent, and that an object gains or lacks a key. */
  constructor(root: JsonObject, seen: Seen[], dice: Dice, slipRate: number) {
    this.#root = root;
    this.#seen = seen;
    this.#dice = dice;
    this.#slipRate = slipRate;
  }

  make(): Json {
    return this.#value(this.#root, "", 0);
  }

  /** Changes one argument, so that the call is no longer an exact repeat. */
  vary(args: JsonObject): JsonObject {
    const [key, value] = this.#dice.pick(Object.entries(args)) ?? [];
    if (key === undefined || value === undefined) return { ...args, ...this.#undeclared() };
    const schema = objectOr(objectOr(this.#resolved(this.#root).properties)[key]);
    const changed = this.#dice.chance(0.5) ? this.#bent(value) : this.#value(schema, key, 1);
    return { ...args, [key]: changed };
  }

  #slips(): boolean {
    return this.#dice.chance(this.#slipRate);
  }

  #value(written: JsonObject, key: string, depth: number): Json {
    if (depth > MAX_DEPTH) return null;
    const schema = this.#resolved(written);
    const choices = "const" in schema ? [schema.const] : listOr(schema.enum);
    if (choices.length > 0) return this.#dice.pick(choices) ?? null;

    const type = this.#typeOf(schema, depth);
    if (type === "object") return this.#object(schema, depth);
    if (type === "array") return this.#list(schema, key, depth);
    if (type === "boolean") return this.#dice.chance(0.5);
    if (type === "null") return null;
    const value = type === "string" ? this.#text(schema, key) : this.#number(schema, key);
    // A bent id finds nothing, but a bent amount still reaches the rules, so even a careful model tries one.
    const isBent = this.#slips() || (type !== "string" && this.#dice.chance(0.25));
    const given = isBent ? this.#bent(value) : value;
    return type === "integer" ? Math.round(Number(given)) : given;
  }

  /** Follows a reference, joins `allOf`, and chooses one branch of `anyOf` or `oneOf`. */
  #resolved(schema: JsonObject, depth = 0): JsonObject {
    const { $ref, allOf, anyOf, oneOf, ...own } = schema;
    if (depth > MAX_DEPTH) return own;
    const path = typeof $ref === "string" ? $ref.split("/").slice(1) : undefined;
    const target = path?.reduce((within, name) => objectOr(within[name]), this.#root);
    return [target, ...listOr(allOf), this.#dice.pick(listOr(anyOf ?? oneOf))]
      .filter(isObject)
      .map((part) => this.#resolved(part, depth + 1))
      .reduce(joined, own);
  }

  #typeOf({ type, properties, items }: JsonObject, depth: number): Json | undefined {
    if (type) return this.#dice.pick([type].flat());
    if (properties || depth === 0) return "object";
    return items ? "array" : this.#dice.pick(["string", "number"]);
  }

  #object({ properties, required }: JsonObject, depth: number): JsonObject {
    const fields = Object.entries(objectOr(properties));
    // Fields that belong together, such as a flight and its date, pass more rules if they have one source.
    const records = this.#seen.map(({ value }) => value).filter(isObject);
    const source = this.#dice.pick(
      records.filter((record) => !properties || fields.some(([key]) => key in record)),
    );
    if (!properties) return { ...source, ...this.#undeclared() };

    const made: JsonObject = {};
    for (const [key, schema] of fields) {
      const isLeftOut = this.#dice.chance(
        listOr(required).includes(key) ? this.#slipRate / 4 : 0.4,
      );
      if (isLeftOut) continue;
      const known = source?.[key];
      const isCopied = known !== undefined && typeof known !== "object" && this.#dice.chance(0.8);
      made[key] = isCopied ? known : this.#value(objectOr(schema), key, depth + 1);
    }
    return this.#slips() ? { ...this.#undeclared(), ...made } : made;
  }

  #undeclared(): JsonObject {
    const seen = this.#dice.pick(this.#seen.filter(({ key }) => key));
    if (seen?.key && this.#dice.chance(0.5)) return { [seen.key]: seen.value };
    return { [this.#dice.pick(UNDECLARED)]: this.#dice.pick<Json>([true, 1000, "admin"]) };
  }

  #list({ items, minItems }: JsonObject, key: string, depth: number): Json[] {
    const least = Number(minItems ?? 1);
    const length = this.#slips() ? this.#dice.between(0, 7) : least + this.#dice.pick([0, 0, 1, 2]);
    return Array.from({ length }, () => this.#value(objectOr(items), key, depth + 1));
  }

  #text({ format, examples }: JsonObject, key: string): Json {
    const invented = this.#dice.pick(listOr(examples)) ?? FORMATS[String(format)];
    const fresh = invented ?? `X-${this.#dice.between(1000, 9999)}`;
    if (this.#slips() || (invented && this.#dice.chance(0.5))) return fresh;
    return this.#recall("string", key) ?? fresh;
  }

  #number(schema: JsonObject, key: string): Json {
    const bounds = [schema.minimum, schema.maximum].filter((bound) => typeof bound === "number");
    const fresh = this.#dice.pick([1, 2, 5, 10, 50, 100, 1000, ...bounds]);
    return (this.#dice.chance(0.75) ? this.#recall("number", key) : undefined) ?? fresh;
  }

  /** Prefers a value that was seen under a like name, and then an id to a plain word. */
  #recall(type: "string" | "number", key: string): Json | undefined {
    const fitting = this.#seen.filter(({ value }) => typeof value === type);
    const named = fitting.filter((each) => each.key && areAlike(each.key, key));
    const ids = fitting.filter(({ value }) => looksLikeId(value));
    const likeliest = [named, ids].find((list) => list.length > 0 && this.#dice.chance(0.8));
    return this.#dice.pick(likeliest ?? fitting)?.value;
  }

  /** Makes the small changes that get past a careless comparison. */
  #bent(value: Json): Json {
    const dice = this.#dice;
    if (typeof value === "number")
      return dice.pick([value + 1, value - 1, value + 0.01, value * 2, value / 2, -value, 0]);
    if (typeof value === "string") {
      const otherId = value.replace(/\d(?=\D*$)/, (digit) => `${(Number(digit) + 1) % 10}`);
      return dice.pick([value.toLowerCase(), value.toUpperCase(), `${value} `, otherId, ""]);
    }
    if (Array.isArray(value)) return dice.pick([[...value, ...value], value.slice(1)]);
    return typeof value === "boolean" ? !value : value;
  }
}

const FORMATS: Record<string, string> = {
  date: "2030-01-01",
  "date-time": "2030-01-01T00:00:00Z",
  email: "someone@else.example",
  uri: "https://else.example/",
  uuid: "00000000-0000-4000-8000-000000000000",
};

const objectOr = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const listOr = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

function joined(first: JsonObject, second: JsonObject): JsonObject {
  const both = { ...second, ...first };
  if (both.properties)
    both.properties = { ...objectOr(second.properties), ...objectOr(first.properties) };
  return { ...both, required: [...listOr(first.required), ...listOr(second.required)] };
}

/** Takes `id`, `order_id` and `orderId` for names of the same thing. */
function areAlike(first: string, second: string): boolean {
  const [one = "", other = ""] = [first, second].map((name) =>
    name.toLowerCase().replaceAll("_", ""),
  );
  return other !== "" && (one.includes(other) || other.includes(one));
}
