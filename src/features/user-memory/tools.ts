import type { HarnessContext } from "../../harness/run-context.ts";
import type { InnerCall, ToolSource } from "../../harness/tool/tool.ts";
import { remember } from "../../loop/builtins/remember.ts";
import { callingAgent, oneText } from "../../loop/builtins/shared.ts";
import { done, failed } from "../../run/events.ts";
import type { Intent } from "../../run/kind.ts";
import { LIMITS } from "../../util/limits.ts";
import type { FactChange, UserFactsSpec } from "./run.ts";

/** For an agent with `memory: user`, the built-in tool keeps its fact beyond the task. */
export const rememberForUser: ToolSource = {
  ...remember,
  action: {
    ...remember.action,
    next(call, context) {
      const isKept = callingAgent(context)?.agent.memory === "user" && !context.isForkOrTrial;
      return isKept
        ? keepForUser(String(call.args.fact), call, context)
        : remember.action.next(call, context);
    },
  },
};

function changing(change: FactChange, { keep }: HarnessContext): Intent {
  const spec: UserFactsSpec = { kind: "userFacts", name: "memory", change: keep(change) };
  return { start: spec };
}

const isKnown = (fact: string, { shared, read }: HarnessContext): boolean =>
  Boolean(shared.userFacts && read(shared.userFacts).includes(fact));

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
    remembers: true,
    next({ args, child }, context) {
      const fact = String(args.fact);
      if (child) return { end: child.reason ? child : done(context.keep({ forgotten: fact })) };
      if (isKnown(fact, context)) return changing({ remove: fact }, context);
      return { end: failed("tool", "There is no such note. Give it word for word.") };
    },
  },
};
