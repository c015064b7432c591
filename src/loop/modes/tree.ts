import { isObject, type Json } from "../../util/json.ts";
import { clip, textOf } from "../../util/text.ts";
import { askSideQuery, jsonIn, sideAnswerTo } from "../side-query.ts";
import type { Loop } from "../state.ts";
import type { Mode } from "./index.ts";

const BREADTH = 3;
/** This many moves that were not chosen are kept, and scored again beside the next round's. */
const SHELF = 2;

const PROPOSE = `Propose ${BREADTH} different next moves for the assistant, each in one sentence. Answering is a move too. Reply with only JSON: {"moves": ["…"]}`;

interface Move {
  text: string;
  round: number;
}

/**
 * Proposes several moves, scores them and follows the best. A move that was passed over can win
 * later, which is backing up. Moves are only words: the round that follows one is what acts.
 */
export const tree: Mode = {
  think(loop) {
    if (loop.hasEnough) return undefined;
    if (!sideAnswerTo(loop, "propose"))
      return askSideQuery(loop, { purpose: "propose", instruction: PROPOSE });
    const moves = rankedMoves(loop);
    if (moves.length < 2 || sideAnswerTo(loop, "score")) return undefined;
    const list = moves.map((move, index) => `${index + 1}. ${move.text}`).join("\n");
    const instruction = `Score each of these next moves from 0 to 10, by how likely it is to meet the user's request given the work so far.\n${list}\nReply with only JSON: {"scores": [one number for each, in order]}`;
    return askSideQuery(loop, { purpose: "score", instruction });
  },

  guidance(loop) {
    const [best] = sideAnswerTo(loop, "propose") ? rankedMoves(loop) : [];
    if (!best) return undefined;
    const backUp = best.round < loop.rounds ? "Leave the present line of work and back up. " : "";
    return `${backUp}Your next move: ${best.text}`;
  },
};

/**
 * Returns the candidate moves. They are best first once scored, and until then in the order in
 * which they are put to the scorer.
 */
function rankedMoves({ sideAnswers }: Loop): Move[] {
  let moves: Move[] = [];
  for (const { purpose, round, text } of sideAnswers) {
    if (purpose === "propose") {
      const proposed = listIn(text, "moves").slice(0, BREADTH);
      const fresh = proposed.map((move) => ({ text: clip(textOf(move), 400), round }));
      moves = [...fresh, ...moves.slice(1, 1 + SHELF)];
    } else if (purpose === "score") {
      const scores = listIn(text, "scores");
      moves = moves
        .map((move, index) => ({ move, score: Number(scores[index]) || 0 }))
        .sort((a, b) => b.score - a.score)
        .map(({ move }) => move);
    }
  }
  return moves;
}

function listIn(text: string, key: string): Json[] {
  const parsed = jsonIn(text);
  const list = parsed.ok && (isObject(parsed.value) ? parsed.value[key] : parsed.value);
  return Array.isArray(list) ? list : [];
}
