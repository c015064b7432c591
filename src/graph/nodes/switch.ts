import { z } from "zod";
import { holds } from "../../expr/expression.ts";
import { done, failed } from "../../run/events.ts";
import { nodeType } from "../node-type.ts";

const caseSchema = z.strictObject({ when: z.string().optional(), next: z.string() });

export const switchNode = nodeType({
  settings: () => z.object({ switch: z.array(caseSchema).min(1) }),
  silent: true,

  exits: (node) =>
    node.switch.map(({ when, next }, index) => ({
      to: next,
      path: `switch.${index}.next`,
      label: when ?? "otherwise",
      when,
    })),

  check(node, check, { variables }) {
    for (const [index, { when }] of node.switch.entries()) {
      const here = check.at("switch", index);
      const isLast = index === node.switch.length - 1;
      here.at("when").expression(when, variables);
      if (isLast && when) check.at("switch").report("has no default. End it with { next: … }.");
      if (!isLast && !when) here.report("only the last case may have no when. Move it last.");
    }
  },

  next(node, { name, scope }, context) {
    for (const { when = "true", next } of node.switch) {
      const result = holds(when, scope);
      if (!result.ok) return { end: failed("expression", `${name}: ${result.message}`) };
      if (result.value) return { end: done(context.keep(next)) };
    }
    return { end: failed("expression", `${name}: no case holds.`) };
  },
});
