// Has a model read a task once it has gone quiet. This is no part of any turn, so it counts against `daily` alone.

import { roomOfModel } from "../../harness/model/route.ts";
import type { Usage } from "../../run/budget.ts";
import type { Timer } from "../../task/driver/timers.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { latestConfig } from "../../task/latest-config.ts";
import { messageOf } from "../../util/json.ts";
import { clip } from "../../util/text.ts";
import { askOutsideTurn, type Unanswered } from "./ask-model.ts";
import type { Verdict } from "./events.ts";
import { isConversation } from "./outcome.ts";
import { MOST_PROMPT_BYTES, reviewIn, reviewPrompt } from "./prompt.ts";

const TRIES = 3;
const RETRY_MS = 10 * 60_000;

export const reviewTimer: Timer = {
  dueAt(journal) {
    const { state, tree } = journal;
    const { movedAt, review } = state.shared.progress;
    const settings = !tree && state.outcome && journal.config.review;
    if (!settings || state.isHeld || state.queue.length > 0 || !isConversation(journal))
      return undefined;
    return review ? review.retryAt : movedAt + settings.afterSeconds * 1000;
  },

  async fire(journal, signal) {
    const { movedSeq: of, review } = journal.state.shared.progress;
    const result = await read(journal, signal).catch(
      (thrown: unknown): Unanswered => ({ error: messageOf(thrown) }),
    );
    // The conversation has gone on, and will be read again once it is quiet.
    if (signal.aborted) return;
    if (!("error" in result))
      return void journal.append({ type: "review.finished", of, ...result }, { isUpkeep: true });
    const mayRetry = result.isTransient && (review?.failures ?? 0) + 1 < TRIES;
    const retryAt = mayRetry ? journal.now() + RETRY_MS : undefined;
    journal.append({ type: "review.failed", of, error: result.error, retryAt }, { isUpkeep: true });
  },
};

async function read(
  journal: Journal,
  signal: AbortSignal,
): Promise<(Verdict & { model: string; usage: Partial<Usage> }) | Unanswered> {
  const config = await latestConfig(
    journal.state.current?.configVersion ?? "",
    journal,
    journal.host,
  );
  const settings = config.review;
  if (!settings) return { error: "The config no longer has a review." };
  const context = journal.context(config, journal.now());
  const room = Math.min(MOST_PROMPT_BYTES, roomOfModel(settings.model, context));
  const answer = await askOutsideTurn(settings.model, reviewPrompt(settings, journal, room), {
    journal,
    context,
    signal,
  });
  if ("error" in answer) return answer;
  const { text, ...call } = answer;
  const verdict = reviewIn(text, settings);
  return verdict
    ? { ...verdict, ...call }
    : { error: `The model's answer was not the JSON that was asked for: ${clip(text, 200)}` };
}
