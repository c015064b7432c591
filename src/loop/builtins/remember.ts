import type { FactChange, UserFactsSpec } from "../../harness/context/user-facts.ts";
import { FACTS_SHARE } from "../../harness/context/window.ts";
import type { HarnessContext } from "../../harness/run-context.ts";
import type { InnerCall, ToolSource } from "../../harness/tool/tool.ts";
import { done, failed } from "../../run/events.ts";
import type { Intent } from "../../run/kind.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import { DEFAULT_CONTEXT_TOKENS } from "../config.ts";
import { boundOf, CONTEXT_BYTES_PER_TOKEN } from "../prompt.ts";
import { callingAgent, oneText } from "./shared.ts";

export const remember: ToolSource = {
  description: "Pins a short fact, so that it stays in view however long the conversation grows.",
  parameters: oneText("fact"),
  effect: "read",
  action: {
    next(call, context) {
      const fact = String(call.args.fact);
      const caller = callingAgent(context);
      if (caller?.agent.memory === "user" && !context.isForkOrTrial)
        return keepForUser(fact, call, context);
      const facts = context.memory.facts.map(({ text }) => text);
      if (facts.includes(fact)) return { end: done(context.keep({ remembered: fact })) };
      const bound = caller
        ? boundOf(caller, caller.agent.model)
        : DEFAULT_CONTEXT_TOKENS * CONTEXT_BYTES_PER_TOKEN;
      const bytes = jsonBytes([...facts, fact].map((each) => `\n- ${each}`).join(""));
      if (bytes > bound * FACTS_SHARE || jsonBytes(fact) > LIMITS.messageBytes) {
        return { end: failed("tool", "There is no room for this fact, so it was not pinned.") };
      }
      return { note: { type: "fact.pinned", fact } };
    },
  },
};

function changing(change: FactChange, { keep }: HarnessContext): Intent {
  const spec: UserFactsSpec = { kind: "userFacts", name: "memory", change: keep(change) };
  return { start: spec };
}

const isKnown = (fact: string, { memory, read }: HarnessContext): boolean =>
  Boolean(memory.userFacts && read(memory.userFacts).includes(fact));

function keepForUser(fact: string, { child }: InnerCall, context: HarnessContext): Intent {
  if (fact.length > LIMITS.userFactChars) {
    return {
      end: failed("tool", `A fact may have ${LIMITS.userFactChars} characters. Shorten it.`),
    };
  }
  if (!child) return changing({ add: fact.toWellFormed() }, context);
  if (child.status !== "done") return { end: child };
  if ((context.read(child.output) as string[]).includes(fact.toWellFormed())) {
    return { end: done(context.keep({ remembered: fact })) };
  }
  return { end: failed("tool", `A user has ${LIMITS.userFacts} facts at most. Forget one first.`) };
}

export const forget: ToolSource = {
  description:
    "Removes one of your notes on this user, when it is wrong or they ask. Give it word for word.",
  parameters: oneText("fact"),
  effect: "read",
  action: {
    next({ args, child }, context) {
      const fact = String(args.fact);
      if (child) return { end: child.reason ? child : done(context.keep({ forgotten: fact })) };
      if (isKnown(fact, context)) return changing({ remove: fact }, context);
      return { end: failed("tool", "There is no such note. Give it word for word.") };
    },
  },
};
