import type { ToolSource } from "../../harness/tool/tool.ts";
import { outcomeOfReply } from "../../run/events.ts";
import type { JsonObject } from "../../util/json.ts";
import { unlessEmpty } from "../../util/json.ts";
import { paragraphs } from "../../util/text.ts";
import { callingAgent, oneText } from "./shared.ts";

const QUESTION = { kind: "question" as const, decisions: ["reply"] };

const CHOICES = {
  type: "array",
  items: { type: "string", minLength: 1, maxLength: 100 },
  maxItems: 10,
  description: "Likely replies, in the user's language. They are shown as buttons.",
};

const choicesIn = ({ choices }: JsonObject): string[] => [
  ...new Set([choices ?? []].flat().map(String)),
];

export const askUser: ToolSource = {
  description: "Asks the user a question and waits for the reply. Ask rather than guess.",
  parameters: oneText("question", { choices: CHOICES }),
  effect: "read",
  action: {
    asks: true,
    says: (args) => paragraphs(String(args.question), ...choicesIn(args)),
    next({ args, answer }) {
      if (answer) return { end: outcomeOfReply(answer) };
      const choices = unlessEmpty(choicesIn(args));
      return { ask: { ...QUESTION, for: "user", message: String(args.question), choices } };
    },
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
