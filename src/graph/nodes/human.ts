import { z } from "zod";
import { renderText } from "../../expr/template.ts";
import { failed, outcomeOfReply } from "../../run/events.ts";
import { nodeType, usualInput } from "../node-type.ts";

export const human = nodeType({
  settings: () =>
    z.object({
      human: z.string(),
      for: z.enum(["staff", "user"]).optional(),
      team: z.string().optional(),
    }),
  input: usualInput,
  check: (node, check, { variables }) => check.at("human").template(node.human, variables),

  next(node, visit, context) {
    if (visit.answer) return { end: outcomeOfReply(visit.answer) };
    if (context.occupied) return undefined;
    const message = renderText(node.human, visit.scope);
    if (!message.ok) return { end: failed("expression", `${visit.name}: ${message.message}`) };
    return {
      ask: {
        kind: "question",
        for: node.for ?? "staff",
        message: message.value,
        team: node.team,
        decisions: ["reply"],
        data: visit.input,
        schema: node.output && context.keep(node.output),
      },
    };
  },
});
