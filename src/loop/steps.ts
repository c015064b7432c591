// How a round's calls enter the transcript. As a rule they do so together, once all have ended.

import {
  dialogueOf,
  filesSentIn,
  lineOf,
  resultValue,
  type Transcript,
} from "../harness/context/transcript.ts";
import type { CallRecord } from "../harness/tool/call-log.ts";
import type { FoldContext } from "../run/kind.ts";
import { isWithin } from "../run/tree.ts";
import type { LoopContext } from "./config.ts";
import type { Round } from "./state.ts";

/** Opens the note that gives the outcomes of calls which the model has seen waiting. */
const ENDED_LEAD =
  "[Note to the assistant. These calls waited for staff, and have now ended. Go on.]";
const DIALOGUE_LEAD = "[Note to the assistant. This was said within the calls that still wait.]";

/** Records a round whose calls have all ended, or whose agent has. */
export function recordStep(round: Round, transcript: Transcript, context: FoldContext): void {
  const { reply, results, shownWaiting } = round;
  if (shownWaiting) reportEnded(round, shownWaiting, transcript, context);
  else
    transcript.entries.push({ role: "assistant", seq: context.seq, reply, results: [...results] });
}

/**
 * Records a round as it stands, because the user is about to be answered while its calls wait. What
 * the model has been shown must never change, so the outcomes of those calls follow in a note.
 */
export function recordWaitingStep(
  round: Round,
  transcript: Transcript,
  context: FoldContext,
): void {
  const { reply, results, shownWaiting } = round;
  if (shownWaiting) {
    const ended = shownWaiting.filter((position) => results[position]);
    reportEnded(round, ended, transcript, context);
  } else {
    const shown = results.map((result) => result ?? "waiting");
    transcript.entries.push({ role: "assistant", seq: context.seq, reply, results: shown });
  }
  round.shownWaiting = [...results.keys()].filter((position) => !results[position]);
}

/**
 * Records what has been asked and answered within the calls that still wait. A call brings that
 * with its result, which is too late for an answer that is given during the wait.
 */
export function recordOpenDialogue(
  round: Round,
  endedCalls: CallRecord[],
  transcript: Transcript,
  context: FoldContext<LoopContext>,
): void {
  const news = context.shared.dialogue
    .filter(({ entry }) => entry.seq > (round.dialogueShownThrough ?? 0))
    .filter(({ path }) => !endedCalls.some((call) => isWithin(path, call.path)))
    .map(({ entry }) => entry);
  if (!news.some(({ role }) => role === "user")) return;
  const lines = JSON.stringify(news.map((said) => lineOf(said, context)));
  const content = context.keep(`${DIALOGUE_LEAD}\n${lines}`);
  transcript.entries.push({ role: "note", seq: context.seq, content, files: filesSentIn(news) });
  round.dialogueShownThrough = news.at(-1)?.seq;
}

function reportEnded(
  { reply, results, dialogueShownThrough = 0 }: Round,
  positions: number[],
  transcript: Transcript,
  context: FoldContext,
): void {
  if (positions.length === 0) return;
  const { calls } = context.read(reply);
  const outcomes = positions.map((position) => ({
    tool: calls[position]?.name,
    result: resultValue(results[position] ?? null, context),
    arguments: calls[position]?.args,
  }));
  const content = context.keep(`${ENDED_LEAD}\n${JSON.stringify(outcomes)}`);
  // A file costs many tokens, so one that was shown during the wait is not shown again.
  const news = positions
    .flatMap((position) => dialogueOf(results[position] ?? null))
    .filter(({ seq }) => seq > dialogueShownThrough);
  transcript.entries.push({ role: "note", seq: context.seq, content, files: filesSentIn(news) });
}
