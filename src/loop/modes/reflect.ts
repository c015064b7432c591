import { askSideQuery, sideAnswerTo, verdictIn } from "../side-query.ts";
import { sendBack } from "../state.ts";
import type { Mode } from "./index.ts";

const ROUNDS_BETWEEN = 3;
/**
 * This is below `LIMITS.rejections`, so that a critic who is never content cannot stop the agent.
 */
const MOST_REVISIONS = 2;

const CRITIQUE =
  "Criticise the assistant's work so far. In two or three sentences, say what it should do differently from here.";
const REVIEW =
  'Criticise the assistant\'s last answer. Is it correct, complete and supported by the work? Reply with only JSON: {"pass": true or false, "reason": "what must change, if anything"}';

/** Criticises its work every few rounds and before it answers, and carries the lessons forward. */
export const reflect: Mode = {
  think(loop) {
    const isDue = loop.rounds > 0 && loop.rounds % ROUNDS_BETWEEN === 0;
    if (!isDue || sideAnswerTo(loop, "critique") || sideAnswerTo(loop, "review")) return undefined;
    return askSideQuery(loop, { purpose: "critique", instruction: CRITIQUE });
  },

  review(loop) {
    if (loop.rejections >= MOST_REVISIONS) return undefined;
    const answer = sideAnswerTo(loop, "review");
    if (!answer) return askSideQuery(loop, { purpose: "review", instruction: REVIEW });
    const { pass, reason } = verdictIn(answer.text);
    return pass || answer.failure ? undefined : sendBack("review", reason);
  },

  guidance(loop) {
    if (!sideAnswerTo(loop, "critique") && !sideAnswerTo(loop, "review") && !loop.isCompacted)
      return undefined;
    const lessons = loop.sideAnswers
      .filter(({ purpose, text }) => (purpose === "critique" || purpose === "review") && text)
      .slice(-3)
      .reverse()
      .map(({ text }) => `- ${verdictIn(text).reason}`);
    return lessons.length > 0 ? `Lessons so far, newest first:\n${lessons.join("\n")}` : undefined;
  },
};
