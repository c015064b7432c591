import { z } from "zod";
import { jsonValue } from "../../expr/schema.ts";
import { render } from "../../expr/template.ts";
import { done, failed } from "../../run/events.ts";
import { nodeType } from "../node-type.ts";

export const value = nodeType({
  settings: () => z.object({ value: jsonValue }),
  check: (node, check, { variables }) => check.at("value").template(node.value, variables),

  next(node, { name, scope }, context) {
    const result = render(node.value, scope);
    if (result.ok) return { end: done(context.keep(result.value)) };
    return { end: failed("expression", `${name}: ${result.message}`) };
  },
});
