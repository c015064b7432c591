// Follows an expression into lists, so that a config's check can tell what `c.args.id` stands for in
// `task.calls.exists(c, c.tool == 'refund' && c.args.id == 1)`.

import type { ASTNode } from "@marcbachmann/cel-js";
import { boundBy, operands, parseExpression, variableOf } from "./expression.ts";
import { CALLS, lookupArgumentsOf } from "./lookup.ts";

/** An item of a list. `where` gives, for some of its fields, the only texts that they can hold here. */
export interface Item {
  where: Map<string, string[]>;
}

/** A field's name, or an item of a list. */
export type Step = string | Item;

/** Something that an expression reads, and the texts that it compares it with. */
export interface Read {
  variable: string;
  steps: Step[];
  comparedWith: string[];
}

interface Place extends Omit<Read, "comparedWith"> {
  /** This is a filtered list, and its steps already lead to one of the items that were kept. */
  isList?: true;
}

/** What each macro's variable stands for. It is undefined if that is not known. */
type Bindings = ReadonlyMap<string, Place | undefined>;

export function readsOf(source: string): Read[] {
  const parsed = parseExpression(source);
  return parsed.ok ? readsIn(parsed.value.ast, new Map()) : [];
}

function readsIn(node: ASTNode, bindings: Bindings): Read[] {
  const comparison = comparisonIn(node);
  const place = placeOf(comparison?.subject ?? node, bindings);
  const own = place && !place.isList ? [{ ...place, comparedWith: comparison?.texts ?? [] }] : [];
  const inner = operands(node).flatMap((operand, index) =>
    readsIn(operand, bindingsOfOperand(node, index, bindings)),
  );
  return [...inner, ...own, ...readsOfLookup(node)];
}

/** `last('find', {'id': 1})` reads what `calls.exists(c, c.tool == 'find' && c.args.id == 1)` does. */
function readsOfLookup(node: ASTNode): Read[] {
  const [, named, args] = lookupArgumentsOf(node) ?? [];
  if (!named) return [];
  const tools = (named.op === "list" ? named.args : [named]).flatMap((each) => textIn(each) ?? []);
  const keys = args?.op === "map" ? args.args.flatMap(([key]) => textIn(key) ?? []) : [];
  const callOf = (tool: string): Item => ({ where: new Map([["tool", [tool]]]) });
  return tools.flatMap((tool) => [
    { variable: CALLS, steps: [callOf(tool), "tool"], comparedWith: [tool] },
    ...keys.map((key) => ({
      variable: CALLS,
      steps: [callOf(tool), "args", key],
      comparedWith: [],
    })),
  ]);
}

/** An operand matters only when its siblings let it, and so may count on what they say. */
function bindingsOfOperand(node: ASTNode, index: number, bindings: Bindings): Bindings {
  if (node.op === "&&" || node.op === "||") {
    return assuming(node.args[index === 0 ? 1 : 0], node.op === "&&", bindings);
  }
  if (node.op === "?:" && index > 0) return assuming(node.args[0], index === 1, bindings);
  const variable = boundBy(node);
  if (variable === undefined || node.op !== "rcall" || index === 0) return bindings;
  const [macro, list, [, first]] = node.args;
  if (macro !== "bind") return new Map(bindings).set(variable, itemOf(placeOf(list, bindings)));
  // In `cel.bind(name, value, body)`, the value cannot see the name.
  return index === 2 ? bindings : new Map(bindings).set(variable, placeOf(first, bindings));
}

function placeOf(node: ASTNode | undefined, bindings: Bindings): Place | undefined {
  if (node?.op === "id") {
    const variable = variableOf(node.args);
    return bindings.has(variable) ? bindings.get(variable) : { variable, steps: [] };
  }
  if (node?.op === "." || node?.op === ".?") {
    return fieldOf(placeOf(node.args[0], bindings), node.args[1]);
  }
  if (node?.op === "[]" || node?.op === "[?]") {
    const [owner, key] = [placeOf(node.args[0], bindings), node.args[1]];
    const name = textIn(key);
    return name === undefined ? itemOf(owner) : fieldOf(owner, name);
  }
  const variable = node && boundBy(node);
  if (node?.op !== "rcall" || node.args[0] !== "filter" || !variable) return undefined;
  const [, list, [, condition]] = node.args;
  const inside = new Map(bindings).set(variable, itemOf(placeOf(list, bindings)));
  const kept = condition && assuming(condition, true, inside).get(variable);
  return kept && { ...kept, isList: true };
}

const fieldOf = (owner: Place | undefined, name: string): Place | undefined =>
  owner && { variable: owner.variable, steps: [...owner.steps, name] };

function itemOf(list: Place | undefined): Place | undefined {
  if (!list) return undefined;
  const { variable, steps, isList } = list;
  return { variable, steps: isList ? steps : [...steps, { where: new Map() }] };
}

/** Narrows the items that are bound, given that a condition has this outcome. */
function assuming(condition: ASTNode, outcome: boolean, bindings: Bindings): Bindings {
  if (condition.op === "!_") return assuming(condition.args, !outcome, bindings);
  if (condition.op === (outcome ? "&&" : "||")) {
    return operands(condition).reduce((known, term) => assuming(term, outcome, known), bindings);
  }
  const { subject, texts = [], isWhole } = comparisonIn(condition) ?? {};
  if (!isWhole || outcome === (condition.op === "!=") || subject?.op !== ".") return bindings;
  const [owner, field] = subject.args;
  if (owner.op !== "id") return bindings;
  const place = bindings.get(owner.args);
  const item = place?.steps.at(-1);
  if (!place || typeof item !== "object") return bindings;
  const steps = place.steps.with(-1, { where: new Map(item.where).set(field, texts) });
  return new Map(bindings).set(owner.args, { ...place, steps });
}

interface Comparison {
  subject: ASTNode;
  texts: string[];
  /** The subject is compared with nothing but those texts. */
  isWhole: boolean;
}

function comparisonIn(node: ASTNode): Comparison | undefined {
  if (node.op !== "==" && node.op !== "!=" && node.op !== "in") return undefined;
  const [left, right] = node.args;
  const [subject, other] = node.op !== "in" && left.op === "value" ? [right, left] : [left, right];
  if (node.op === "in" && other.op !== "list") return undefined;
  const values = node.op === "in" ? operands(other) : [other];
  const texts = values.flatMap((value) => textIn(value) ?? []);
  return { subject, texts, isWhole: texts.length === values.length };
}

const textIn = (node: ASTNode): string | undefined =>
  node.op === "value" && typeof node.args === "string" ? node.args : undefined;
