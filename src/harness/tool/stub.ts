import { render } from "../../expr/template.ts";
import type { JsonObject } from "../../util/json.ts";
import { canonical } from "../../util/json.ts";
import type { ToolSettings } from "../config.ts";
import type { HarnessContext } from "../run-context.ts";
import { toolScope } from "./scope.ts";
import type { Remote, Tool, Verdict } from "./tool.ts";

/**
 * A stub answers from the config and sends nothing. The call is still authorised like any other.
 */
export const stubAction = (stub: NonNullable<ToolSettings["stub"]>): Remote => ({
  definition: { stub },

  async send({ tool, args, context }) {
    if ("calls" in stub) return recordedAnswer(stub.calls, tool, args, context);
    const answer = render("error" in stub ? stub.error : stub.result, toolScope({ args }, context));
    if (!answer.ok) return { verdict: "refused", error: `Its stub: ${answer.message}` };
    return "error" in stub
      ? { verdict: "refused", error: "", detail: answer.value }
      : { verdict: "ok", body: answer.value };
  },
});

type Recorded = Extract<NonNullable<ToolSettings["stub"]>, { calls: unknown }>["calls"];

/** The same arguments may have had several answers, as before and after a write. They come in order, and the last stays. */
function recordedAnswer(
  calls: Recorded,
  tool: Tool,
  args: JsonObject,
  { shared, config, read }: HarnessContext,
): Verdict {
  const asked = canonical(args);
  const answers = calls.filter((call) => canonical(call.args) === asked);
  const earlier = shared.calls.filter(
    (call) => config.catalog[call.tool] === tool && canonical(read(call.args)) === asked,
  );
  const answer = answers[earlier.length] ?? answers.at(-1);
  if (!answer)
    return {
      verdict: "refused",
      error: "Its stub was not recorded with these arguments, and so has no answer.",
    };
  return "error" in answer
    ? { verdict: "refused", error: "", detail: answer.error }
    : { verdict: "ok", body: answer.result };
}
