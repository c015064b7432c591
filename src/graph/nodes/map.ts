import { z } from "zod";
import { jsonValue } from "../../expr/schema.ts";
import { failed } from "../../run/events.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Node } from "../config.ts";
import { nodeType } from "../node-type.ts";
import { join } from "./join.ts";

export const map = nodeType({
  settings: (node) =>
    z.object({
      map: jsonValue.describe("A template that gives a list."),
      do: node,
      concurrency: z
        .int()
        .positive()
        .optional()
        .describe("How many items of a map run at once. The default is 4."),
    }),
  input: (node) => node.map,
  inner(node) {
    // A config that is being checked may lack `do`.
    const nodes: Record<string, Node> = node.do ? { do: node.do } : {};
    return { nodes, variables: { item: true, index: true } };
  },

  check(node, check, { variables }) {
    check.at("map").template(node.map, variables);
    if (node.input !== undefined) check.at("input").report("a map takes no input. Set it on do.");
  },

  next(node, visit, context) {
    const { name, value: items, started: index } = visit;
    if (!Array.isArray(items)) return { end: failed("expression", `${name}: map needs a list.`) };
    if (items.length > LIMITS.mapItems) {
      const message = `${name}: map has ${items.length} items, and takes at most ${LIMITS.mapItems}.`;
      return { end: failed("expression", message) };
    }
    if (index < items.length && context.children < (node.concurrency ?? 4) && !visit.fatal) {
      return { start: visit.branch("do", { value: items[index] ?? null, index }) };
    }
    return join(visit, context, (results) =>
      items.map((_item, at) => results.get(`${at}`) ?? null),
    );
  },
});
