import { z } from "zod";
import { done, failed } from "../../run/events.ts";
import { jsonValue } from "../../run/schema.ts";
import { render } from "../../run/template.ts";
import { nodeType } from "../node-type.ts";

export const value = nodeType({
  settings: () => z.object({ value: jsonValue }),
  check: (node, check, { variables }) => check.at("value").template(node.value, variables),

  next(node, { name, scope }, view) {
    const result = render(node.value, scope);
    if (result.ok) return { end: done(view.keep(result.value)) };
    return { end: failed("expression", `${name}: ${result.message}`) };
  },
});
