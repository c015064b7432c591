import { extend, holds } from "../expr/expression.ts";
import { breachOf } from "../expr/rule.ts";
import { mismatch } from "../expr/validate.ts";
import { callsInScope } from "../harness/tool/call-log.ts";
import { done, failed } from "../run/events.ts";
import type { Intent, User } from "../run/kind.ts";
import { catching, error, type Json, ok, type Result } from "../util/json.ts";
import type { Agent } from "./config.ts";
import { MODES } from "./modes/index.ts";
import { askSideQuery, jsonIn, sideAnswerTo, verdictIn } from "./side-query.ts";
import { type Loop, type Round, sendBack } from "./state.ts";

/**
 * A plugin's check on an answer. Returns what is wrong, for the model, or nothing. It runs again on
 * replay, so it must be a function of its argument alone.
 */
export type Evaluator = (answer: {
  output: Json;
  input: Json;
  calls: { tool: string; args: Json; ok: boolean; result: Json }[];
  user: User;
}) => string | undefined;

/** Whether the agent's text must pass some check before a user may see it. */
export const isHeldBack = ({ output, done: checks, mode }: Agent): boolean =>
  Boolean(output || checks.require || checks.judge || MODES[mode].review) ||
  checks.evaluators.length > 0;

export const CUT_OFF = sendBack("output", "It was cut off at the output limit. Be briefer.");

/** Accepts a round's answer, or sends it back. The cheap checks come first. */
export function conclude(loop: Loop, latest: Round): Intent {
  const { agent, context } = loop;
  const reply = context.read(latest.reply);
  if (reply.cut) return CUT_OFF;
  const parsed = outputOf(reply.text, agent);
  if (!parsed.ok) return sendBack("output", parsed.message);

  const output = parsed.value;
  const calls = callsInScope(loop.calls, context) as Parameters<Evaluator>[0]["calls"];
  const breach = breachOf(agent.done.require, extend(context.scope, { calls, output }));
  if (breach) return sendBack("require", breach);
  for (const name of agent.done.evaluators) {
    const answer = { output, input: context.read(loop.spec.input), calls, user: context.user };
    const evaluator = context.config.evaluators[name];
    const found = evaluator ? catching(() => evaluator(answer)) : error("it no longer exists");
    if (!found.ok) return { end: failed("internal", `The evaluator ${name}: ${found.message}`) };
    if (found.value) return sendBack(name, found.value);
  }
  return MODES[agent.mode].review?.(loop) ?? judge(loop) ?? { end: done(context.keep(output)) };
}

function outputOf(text: string, { output: schema }: Agent): Result<Json> {
  if (!schema) return ok(text);
  const parsed = jsonIn(text);
  if (schema.type === "string" && !(parsed.ok && typeof parsed.value === "string")) {
    return matching(text.trim(), schema);
  }
  if (!parsed.ok) return error("It is not valid JSON. Answer with only JSON that fits the schema.");
  return matching(parsed.value, schema);
}

function matching(value: Json, schema: Agent["output"]): Result<Json> {
  const problem = mismatch(schema, value);
  return problem ? error(`It does not fit the schema. ${problem}`) : ok(value);
}

function judge(loop: Loop): Intent | undefined {
  const settings = loop.agent.done.judge;
  if (!settings) return undefined;
  const answer = sideAnswerTo(loop, "judge");
  if (!answer) {
    const instruction = `Judge the assistant's last answer by these criteria: ${settings.criteria}\nReply with only JSON: {"pass": true or false, "reason": "what must change, if anything"}`;
    return askSideQuery(loop, { purpose: "judge", model: settings.model, instruction });
  }
  // If the judge itself fails, so does the agent, because an unjudged answer must not pass.
  if (answer.failure) return { end: failed("model", `The judge: ${answer.failure.message}`) };
  const { pass, reason } = verdictIn(answer.text);
  return pass ? undefined : sendBack("judge", reason);
}

/**
 * Forbids further calls once `done.enough` holds. If that check itself fails, the agent goes on.
 */
export function checkEnough(loop: Loop): Intent | undefined {
  const { enough } = loop.agent.done;
  if (!enough || loop.hasEnough) return undefined;
  const hadEnough: Intent = { note: { type: "agent.hadEnough" } };
  if (typeof enough === "string") {
    const calls = callsInScope(loop.calls, loop.context);
    const result = holds(enough, extend(loop.context.scope, { calls, text: loop.text }));
    return result.ok && result.value ? hadEnough : undefined;
  }
  if (!loop.latest?.started) return undefined;
  const answer = sideAnswerTo(loop, "enough");
  if (answer) return verdictIn(answer.text).pass ? hadEnough : undefined;
  const instruction = `Does the assistant now have enough to answer, by these criteria: ${enough.criteria}\nReply with only JSON: {"pass": true or false}`;
  return askSideQuery(loop, { purpose: "enough", model: enough.model, instruction });
}
