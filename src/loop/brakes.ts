import type { Intent } from "../run/kind.ts";
import type { Ref, Values } from "../run/values.ts";
import { canonical } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { clip, digest, textOf } from "../util/text.ts";
import { areSimilar } from "./similarity.ts";
import type { Loop, Round } from "./state.ts";

/**
 * The record of an agent's calls, from which `brake` tells that it is repeating itself or stuck.
 */
export interface Progress {
  /** How often each call has given each result. */
  pairs: Record<string, number>;
  /** The hash of each result that has been seen. */
  results: Record<string, true>;
  /** The call of the latest round that has been repeated most. */
  repeated: { tool: string; times: number };
  /** How many rounds in a row have brought no new result. */
  stale: number;
}

export const noProgress = (): Progress => ({
  pairs: {},
  results: {},
  repeated: { tool: "", times: 0 },
  stale: 0,
});

export function recordRound(progress: Progress, { ended, results }: Round, values: Values): void {
  let broughtNews = false;
  progress.repeated = { tool: "", times: 0 };
  for (const [position, call] of ended.entries()) {
    if (!call) continue;
    const result = digest(canonical([call.tool, call.result, results[position]?.reason]));
    const pair = digest(canonical([values.read(call.args), result]));
    const times = (progress.pairs[pair] ?? 0) + 1;
    broughtNews ||= !progress.results[result] || Boolean(call.isWrite && call.ok && times === 1);
    progress.pairs[pair] = times;
    progress.results[result] = true;
    if (times > progress.repeated.times) progress.repeated = { tool: call.tool, times };
  }
  progress.stale = broughtNews ? 0 : progress.stale + 1;
}

export const roundsLeft = ({ agent, rounds, context }: Loop): number =>
  agent.limits.rounds * context.allowances("rounds") - rounds;

export function brake(loop: Loop): Intent | undefined {
  const { limits } = loop.agent;
  const { repeated, stale } = loop.progress;
  const limit = (code: string, message: string): Intent => ({ limit: { code, message } });
  if (loop.rejections >= LIMITS.rejections * loop.context.allowances("rejected")) {
    const isCut = loop.latest && loop.context.read(loop.latest.reply).cut;
    const cause = isCut ? " The last was cut off. Raise the model's maxOutputTokens." : "";
    return limit("rejected", `${loop.rejections} answers were not accepted.${cause}`);
  }
  if (repeated.times >= limits.repeats) {
    return limit("repeats", `${repeated.tool} gave the same result ${repeated.times} times.`);
  }
  if (stale >= limits.staleRounds) {
    return limit("staleRounds", `${stale} rounds in a row brought nothing new.`);
  }
  if (roundsLeft(loop) <= 0)
    return limit("rounds", `The limit of ${limits.rounds} rounds is reached.`);
  return undefined;
}

/** Returns the warnings that give the model a chance to change course before `brake` stops it. */
export function warnings(loop: Loop): string[] {
  const { limits } = loop.agent;
  const { repeated, stale } = loop.progress;
  return [
    repeated.times > 1 &&
      repeated.times === limits.repeats - 1 &&
      `Warning: you have repeated the same call to ${repeated.tool} with the same result. Once more and you will be stopped. Do something else, or answer.`,
    stale > 0 &&
      stale === limits.staleRounds - 1 &&
      "Warning: your last calls brought nothing new. One more such round and you will be stopped. Change course, or answer.",
    nearRepeat(loop),
  ].filter((warning) => typeof warning === "string");
}

function nearRepeat({ calls, latest, context }: Loop): string | undefined {
  const [before, last] = calls.slice(-2);
  if (!latest?.started || !before?.ok || !last?.ok || last.isWrite) return undefined;
  const text = (ref: Ref): string => textOf(context.read(ref));
  const isAlike = (key: "args" | "result"): boolean =>
    areSimilar(text(before[key]), text(last[key]));
  if (before.tool !== last.tool || !isAlike("args") || !isAlike("result")) return undefined;
  return [
    `Warning: your last two calls to ${last.tool} were very similar, and so were their results.`,
    `Before: ${clip(text(before.result), 200)}`,
    `Now: ${clip(text(last.result), 200)}`,
    "Is it worth going on this way?",
  ].join("\n");
}
