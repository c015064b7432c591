import { z } from "zod";
import { renderText } from "../../expr/template.ts";
import { failed } from "../../run/events.ts";
import { nodeType } from "../node-type.ts";

export const fail = nodeType({
  settings: () =>
    z.object({
      fail: z.string().describe("Fails as refused, with this message, which the user may see."),
    }),
  silent: true,
  exits: () => [],
  check: (node, check, { variables }) => check.at("fail").template(node.fail, variables),

  next(node, { name, scope }) {
    const message = renderText(node.fail, scope);
    if (message.ok) return { end: failed("refused", message.value) };
    return { end: failed("expression", `${name}: ${message.message}`) };
  },
});
