import { askSideQuery, sideAnswerTo } from "../side-query.ts";
import type { Loop } from "../state.ts";
import type { Mode } from "./index.ts";

const WRITE =
  "Write a short numbered plan by which the assistant can meet the user's latest request with its tools. Do not carry it out.";

/** Writes a plan, works through it, and plans again when a step fails. */
export const plan: Mode = {
  think(loop) {
    if (sideAnswerTo(loop, "plan")) return undefined;
    if (loop.rounds === 0) return askSideQuery(loop, { purpose: "plan", instruction: WRITE });
    const hasFailed = loop.latest?.rejected || loop.latest?.ended.some((call) => !call?.ok);
    if (!hasFailed) return undefined;
    const instruction = `A step of this plan has just failed:\n${currentPlan(loop)}\n\n${WRITE} Leave out what is done, and find another way.`;
    return askSideQuery(loop, { purpose: "plan", instruction });
  },

  guidance(loop) {
    if (!sideAnswerTo(loop, "plan") && !loop.isCompacted) return undefined;
    const steps = currentPlan(loop);
    return steps && `Your plan. Take its steps in turn, and answer when it is done:\n${steps}`;
  },
};

const currentPlan = ({ sideAnswers }: Loop): string =>
  sideAnswers.findLast(({ purpose, text }) => purpose === "plan" && text)?.text ?? "";
