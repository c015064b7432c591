// Gives a YAML text another value, and keeps its comments and layout wherever the value stays.

import {
  type Document,
  isMap,
  isNode,
  isScalar,
  type Node,
  Pair,
  parseDocument,
  stringify,
  visit,
  type YAMLMap,
} from "yaml";
import { catching, isObject, type Json, type JsonObject } from "../util/json.ts";
import { keysOf, type Setting, settingAt } from "./changes.ts";
import { keepLayout, styleOf } from "./layout.ts";
import { parseYaml } from "./read.ts";

/**
 * Returns a text that reads as `wanted`. A value that `source` lacks is written as `other` has it, with
 * its comments, if `other` has that value.
 */
export function rewriteYaml(source: string, wanted: JsonObject, other = ""): string {
  const text = source.replace(/\r\n?/g, "\n");
  if (readsAs(text, wanted)) return text;
  if (catching(() => JSON.parse(text)).ok) return `${JSON.stringify(wanted, null, 2)}\n`;
  const style = styleOf(text);
  // An edit of an anchored value changes its aliases too, so the second try spells them out first.
  for (const spellsOut of [false, true]) {
    const edited = catching(() => {
      const document = parse(text);
      const printed = document.toString(style);
      if (spellsOut) spellOutAliases(document);
      edit(document, wanted, other);
      const plain = document.toString(style);
      return [keepLayout(text, printed, plain), plain].find((each) => readsAs(each, wanted));
    });
    if (edited.ok && edited.value) return edited.value;
  }
  return stringify(wanted, style);
}

const parse = (text: string): Document =>
  parseDocument(text.replace(/\r\n?/g, "\n"), { merge: true, uniqueKeys: false });

const isIdentical = (one: unknown, other: unknown): boolean =>
  JSON.stringify(one) === JSON.stringify(other);

function readsAs(text: string, wanted: Json): boolean {
  const read = parseYaml(text);
  return read.ok && isIdentical(read.value ?? {}, wanted);
}

const nameOf = ({ key }: Pair): string => String(isScalar(key) ? key.value : key);
const isMergeKey = ({ key }: Pair): boolean => isScalar(key) && key.source === "<<";
const pairAt = (map: unknown, key: string): Pair | undefined =>
  isMap(map) ? map.items.find((pair) => nameOf(pair) === key) : undefined;

function edit(document: Document, wanted: JsonObject, other: string): void {
  const donor = parse(other);
  spellOutAliases(donor);

  function editMap(map: YAMLMap, had: Setting, wanted: JsonObject, donorMap: unknown): void {
    const pairs = keysOf(wanted).flatMap((key) => {
      const [own, given] = [pairAt(map, key), pairAt(donorMap, key)];
      const [before, after] = [settingAt(had, key), settingAt(wanted, key)];
      if (isIdentical(before, after)) return own ?? [];
      if (isMap(own?.value) && own.value.items.length > 0 && isObject(after)) {
        editMap(own.value, before, after, given?.value);
        return own;
      }
      const isGiven = isNode(given?.value) && isIdentical(given.value.toJS(donor), after);
      const value = isGiven ? (given.value as Node) : document.createNode(after);
      if (isNode(own?.value)) {
        value.comment ??= own.value.comment;
        value.commentBefore ??= own.value.commentBefore;
      }
      return new Pair(own?.key ?? given?.key ?? document.createNode(key), value);
    });
    map.items = [...map.items.filter(isMergeKey), ...pairs];
  }

  const had: Json = document.toJS();
  const top = isMap(document.contents) ? document.contents : (document.createNode({}) as YAMLMap);
  // The library ties a file's opening comment to its first key, which may go or move.
  const opening = top.items[0]?.key;
  editMap(top, had, wanted, donor.contents);
  if (isNode(opening) && opening.commentBefore && !top.items.some(({ key }) => key === opening)) {
    top.commentBefore = opening.commentBefore;
  }
  document.contents = top;
}

/** Replaces each alias and each `<<` with the values that it stands for. */
function spellOutAliases(document: Document): void {
  const nodeOf = (value: unknown): Node =>
    document.createNode(value, { aliasDuplicateObjects: false });
  visit(document, {
    Alias: (_key, alias) => Object.assign(nodeOf(alias.toJS(document)), { comment: alias.comment }),
    Map(_key, map) {
      if (!map.items.some(isMergeKey)) return;
      map.items = Object.entries(map.toJS(document)).map(
        ([key, value]) => pairAt(map, key) ?? new Pair(nodeOf(key), nodeOf(value)),
      );
    },
  });
  visit(document, {
    Value(_key, node) {
      node.anchor = undefined;
    },
  });
}
