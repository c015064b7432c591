// One question to a model, outside any turn. It keeps to the tenant's budget and the model's rate, but never waits for either.

import type { Model } from "../../harness/config.ts";
import { faultIn } from "../../harness/model/attempt.ts";
import { endpointOf } from "../../harness/model/endpoint.ts";
import { bytesPerToken } from "../../harness/model/estimate.ts";
import { exchange } from "../../harness/model/exchange.ts";
import { tokensOf, usageOf } from "../../harness/model/price.ts";
import type { Prompt } from "../../harness/model/prompt.ts";
import { chooseModel, modelsBehind } from "../../harness/model/route.ts";
import { usualOutputTokens } from "../../harness/model/thinking.ts";
import { redactText } from "../../harness/redact.ts";
import { inTime } from "../../harness/transport.ts";
import type { Usage } from "../../run/budget.ts";
import { amountOf, NO_AMOUNT } from "../../run/daily.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { taskKeyOf } from "../../task/journal/state.ts";
import type { TaskTurnContext } from "../../task/journal/timeline.ts";
import { required } from "../../util/assert.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, jsonBytes } from "../../util/text.ts";
import { dayOf } from "../../util/time.ts";

/** With `isTransient`, a later try may go better. */
export type Unanswered = { error: string; isTransient?: boolean };
type Answered = { model: string; text: string; usage: Partial<Usage> };

interface Asker {
  journal: Journal;
  context: TaskTurnContext;
  signal: AbortSignal;
}

/** Asks the model, and then its fallbacks. It does not throw. */
export async function askOutsideTurn(
  name: string,
  prompt: Prompt,
  asker: Asker,
): Promise<Answered | Unanswered> {
  const { context, signal } = asker;
  let answer: Answered | Unanswered = { error: `There is no model "${name}".` };
  for (const each of modelsBehind(chooseModel(name, context), context.config)) {
    answer = await askAdmitted(each, prompt, asker).catch(() => ({
      error: "A budget or a rate could not be checked.",
      isTransient: true,
    }));
    if (!("error" in answer) || signal.aborted) break;
  }
  return answer;
}

async function askAdmitted(
  name: string,
  prompt: Prompt,
  asker: Asker,
): Promise<Answered | Unanswered> {
  const {
    journal,
    context: { config },
  } = asker;
  const { host, state } = journal;
  const model = required(config.models[name], "a model of the config");
  const waiter = { clock: host.clock, signal: asker.signal };
  const most = usageOf(
    model,
    tokensOf({ input: jsonBytes(prompt) / bytesPerToken(model), output: usualOutputTokens(model) }),
  );
  const gate = model.rate && host.gate(`models.${name}`);
  const budget = config.daily && host.service("budget", "tenant");
  const ticket = `${state.id} :review`;
  const hold = {
    holder: `${taskKeyOf(state)} review ${name} ${journal.now()}`,
    day: dayOf(journal.now()),
    used: NO_AMOUNT,
  };
  try {
    if (gate && !(await inTime(gate.acquire(ticket, LIMITS.sliceMs, state.user), waiter)))
      return { error: "The model was busy with customers.", isTransient: true };
    const allowance =
      budget && (await inTime(budget.take({ ...hold, next: amountOf(most) }), waiter));
    if (allowance && !("granted" in allowance))
      return {
        error: "The tenant's budget for today would not cover it.",
        isTransient: "mustWait" in allowance,
      };
    const { usage, ...answer } = await ask(model, prompt, most, asker);
    hold.used = amountOf(usage);
    return "error" in answer ? answer : { model: name, text: answer.text, usage };
  } finally {
    await Promise.allSettled([
      gate && inTime(gate.release(ticket, hold.used === NO_AMOUNT), waiter),
      budget && inTime(budget.settle(hold), waiter),
    ]);
  }
}

/** A call that does not say what it used is charged `most`. */
async function ask(
  model: Model,
  prompt: Prompt,
  most: Partial<Usage>,
  { journal: { host }, context, signal }: Asker,
): Promise<{ usage: Partial<Usage> } & ({ text: string } | Unanswered)> {
  const found = endpointOf(model, context, host.env);
  if (!found.ok) return { error: found.message, usage: {} };
  const endpoint = found.value;
  const outputTokens = usualOutputTokens(model);
  const exchanged = await exchange(
    { model, endpoint, prompt, outputTokens, show: () => {} },
    { ...host, signal },
  );
  const { draft, reply, mayHaveArrived } = exchanged;
  const fault = faultIn(exchanged, outputTokens, host.clock.now());
  const charged = draft.usage ? usageOf(model, draft.usage.tokens) : most;
  const cost = fault?.status ? { modelCalls: 1 } : charged;
  const usage = mayHaveArrived ? cost : {};
  if (!fault) return { text: reply.text, usage };
  return {
    error: clip(redactText(fault.message, endpoint.secrets), LIMITS.quoteBytes),
    isTransient: fault.remedy === "retry",
    usage,
  };
}
