import { shownEntries } from "../harness/context/transcript.ts";
import { memoByObject } from "../util/memo.ts";
import { paragraphs, textOf } from "../util/text.ts";
import { roundsLeft, warnings } from "./brakes.ts";
import { MODES } from "./modes/index.ts";
import type { Loop } from "./state.ts";

/** Opens every notice, so that a model takes it neither for a result nor for words to pass on. */
const LEAD = "[Note to the assistant. Do not repeat it to the user.]";

/**
 * What the model must be told before its next round, which as a rule is nothing. A notice stays
 * where it was said, so that every prompt begins with the whole of the one before. The most urgent
 * part comes first, since a long notice is cut.
 */
export const noticeOf = memoByObject((loop: Loop): string => {
  const text = paragraphs(
    lostCallsNotice(loop),
    budgetNotice(loop),
    ...warnings(loop),
    MODES[loop.agent.mode].guidance?.(loop),

    ...loop.context.features.map((feature) => feature.agent?.notice?.(loop)),
    recallNotice(loop),
  );
  return text && `${LEAD}\n${text}`;
});

/** A round with very many calls may not fit the prompt at all. The model must still know how they ended. */
function lostCallsNotice({ latest, isCompacted, transcript }: Loop): string | undefined {
  if (!latest?.started || !isCompacted || transcript.entries.length > 0) return undefined;
  const calls = latest.ended.filter((call) => call !== null);
  const counts = Array.from(
    Map.groupBy(calls, ({ tool, ok }) => `to ${tool} ${ok ? "succeeded" : "failed"}`),
    ([ending, same]) => `${same.length} ${ending}`,
  );
  return `Your last calls were made, and are too many to show: ${counts.join(", ")}.`;
}

function budgetNotice(loop: Loop): string | undefined {
  if (loop.hasEnough) return "You have enough for this request. Give your answer now.";
  // An agent that has no tools answers at once, so it has nothing to plan for.
  if (loop.agent.tools.length === 0) return undefined;
  const rounds = affordableRounds(loop);
  if (rounds < 2) return "This is your last round for this request: give your best answer now.";
  if (rounds < 3 && loop.rounds > 0) return "Only 2 rounds are left for this request.";
  return undefined;
}

/** Estimates how many more rounds the limits allow, if each costs as much as the last did. */
function affordableRounds(loop: Loop): number {
  const left = loop.context.left();
  const rounds = (["tokens", "costUsd", "seconds"] as const).map((name) => {
    const each = loop.roundCost[name];
    return each ? (left[name] ?? Infinity) / each : Infinity;
  });
  const { modelCalls = Infinity, toolCalls = Infinity } = left;
  return Math.min(roundsLeft(loop), modelCalls, toolCalls + 1, ...rounds);
}

/** The passages that were found for this round, less those that an earlier notice still shows. */
function recallNotice({ recalled, rounds, transcript, context }: Loop): string | undefined {
  if (recalled?.round !== rounds) return undefined;
  const passages = context.read(recalled.passages);
  const said = shownEntries(transcript)
    .slice(0, -1)
    .flatMap(({ notice }) => (notice ? textOf(context.read(notice)) : []));
  const fresh = passages.filter((text) => !said.some((each) => each.includes(text)));
  return fresh.length > 0 ? `Recalled from earlier messages:\n${fresh.join("\n")}` : undefined;
}
