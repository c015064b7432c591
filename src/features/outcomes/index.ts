import { z } from "zod";
import { retrying, tenantOf } from "../../durable/stubs.ts";
import { checkModelName } from "../../harness/check.ts";
import { route } from "../../http/api.ts";
import { periodOf, periodSchema } from "../../http/filters.ts";
import type { Feature } from "../../run/feature.ts";
import { isStaff } from "../../task/access.ts";
import { tenantPartOf } from "../../task/host.ts";
import { topKeys } from "./config.ts";
import { OutcomeCounts } from "./counts.ts";
import { OUTCOME_GROUPINGS, outcomesSchema } from "./figures.ts";
import { isConversation, outcomeOfTask } from "./outcome.ts";
import { reviewTimer } from "./review.ts";
import { foldProgress } from "./state.ts";

export const outcomes: Feature = {
  name: "outcomes",
  keys: { top: topKeys },
  checkConfig: ({ review }, names, check) =>
    checkModelName(check.at("review", "model"), review?.model, names),
  modelsOf: ({ review }) => (review ? [review.model] : []),
  initial: ({ seq, at }) => ({ progress: { movedSeq: seq, movedAt: at } }),
  fold: foldProgress,
  timer: reviewTimer,
  listed: ["review.finished"],
  tenantPart: (storage) => new OutcomeCounts(storage),
  views: {
    task(journal, viewer) {
      if (!isStaff(viewer) || !isConversation(journal)) return {};
      const { review, waitedMs } = journal.state.shared.progress;
      const staffWaitSeconds = waitedMs === undefined ? undefined : Math.round(waitedMs / 1000);
      return {
        outcome: outcomeOfTask(journal),
        review: journal.tree ? undefined : review?.verdict,
        staffWaitSeconds,
      };
    },
  },
  routes(app) {
    route(app, {
      on: "GET /v1/outcomes",
      summary:
        "Counts the conversations that began in a period by their outcomes. The default is the last seven days",
      role: "staff",
      isList: true,
      query: periodSchema.extend({ by: z.enum(OUTCOME_GROUPINGS).default("topic") }),
      answer: outcomesSchema,
      handle({ env, query }) {
        const period = periodOf(query);
        return retrying(() =>
          tenantPartOf<OutcomeCounts>(tenantOf(env), "outcomes").query({ ...query, ...period }),
        );
      },
    });
  },
};
