import { z } from "zod";
import { checkModelName } from "../../harness/check.ts";
import type { CallCheck } from "../../harness/tool/checks.ts";
import { pathOfTool } from "../../harness/tool/tool.ts";
import { verdictIn } from "../../loop/side-query.ts";
import { failed } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, textOf } from "../../util/text.ts";
import { type JudgeSpec, judgeRun } from "./run.ts";

const toolKeys = {
  judge: z
    .strictObject({ model: z.string(), criteria: z.string().min(1) })
    .describe(
      "A model that must find these criteria true of each call, after the rules and before any approval.",
    ),
};
type Keys = typeof toolKeys;

declare module "../../harness/hooks.ts" {
  interface ToolKeys extends Keys {}
}

const judgeCheck: CallCheck = {
  next({ tool: { judge }, state, isDue }, context) {
    // No customer asks for an undo. The verdict is kept through an edit, since staff answer for that.
    if (!judge || state.spec.undoes) return "pass";
    const outcome = state.checks.callJudge;
    if (!outcome) {
      const spec: JudgeSpec = {
        kind: "callJudge",
        name: "judge",
        ...judge,
        tool: state.spec.tool,
        input: state.args,
      };
      // The judge must see the results of the round's earlier calls.
      return isDue ? { start: spec } : "wait";
    }
    if (outcome.reason)
      return { needs: { for: "staff", lead: "The judge of this call could not be asked." } };
    const { pass, reason } = verdictIn(textOf(context.read(outcome.output)));
    return pass
      ? "pass"
      : { end: failed("forbidden", clip(`The call was not made. ${reason}`, LIMITS.quoteBytes)) };
  },
};

export const callJudge: Feature = {
  name: "callJudge",
  keys: { tool: toolKeys },
  kinds: { callJudge: judgeRun },
  callCheck: judgeCheck,
  modelsOf: ({ catalog }) => Object.values(catalog).flatMap(({ judge }) => judge?.model ?? []),

  checkConfig({ catalog }, names, check) {
    for (const [name, tool] of Object.entries(catalog))
      checkModelName(
        check.at(...pathOfTool(name, tool), "judge", "model"),
        tool.judge?.model,
        names,
      );
  },
};
