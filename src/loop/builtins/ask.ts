import type { ToolSource } from "../../harness/tool/tool.ts";
import { outcomeOfReply } from "../../run/events.ts";
import { callingAgent, oneText } from "./shared.ts";

const QUESTION = { kind: "question" as const, decisions: ["reply"] };

export const askUser: ToolSource = {
  description: "Asks the user a question and waits for the reply. Ask rather than guess.",
  parameters: oneText("question"),
  effect: "read",
  action: {
    asks: true,
    says: ({ question }) => String(question),
    next: ({ args, answer }) =>
      answer
        ? { end: outcomeOfReply(answer) }
        : { ask: { ...QUESTION, for: "user", message: String(args.question) } },
  },
};

export const handOff: ToolSource = {
  description: "Hands the request to staff, who then answer it. Use it when you cannot be sure.",
  parameters: oneText("reason"),
  effect: "read",
  action: {
    final: true,
    asks: true,
    next(call, context) {
      if (call.answer) return { end: outcomeOfReply(call.answer) };
      const caller = callingAgent(context);
      const schema = caller?.agent.output && context.keep(caller.agent.output);
      const message = String(call.args.reason);
      return {
        ask: {
          ...QUESTION,
          for: "staff",
          handOff: true,
          message,
          data: caller?.spec.input,
          schema,
        },
      };
    },
  },
};
