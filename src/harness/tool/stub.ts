import { render } from "../../expr/template.ts";
import type { ToolSettings } from "../config.ts";
import { toolScope } from "./scope.ts";
import type { Remote } from "./tool.ts";

/**
 * A stub answers from the config and sends nothing. The call is still authorised like any other.
 */
export const stubAction = (stub: NonNullable<ToolSettings["stub"]>): Remote => ({
  definition: { stub },

  async send({ args, context }) {
    const answer = render("error" in stub ? stub.error : stub.result, toolScope({ args }, context));
    if (!answer.ok) return { verdict: "refused", error: `Its stub: ${answer.message}` };
    return "error" in stub
      ? { verdict: "refused", error: "", detail: answer.value }
      : { verdict: "ok", body: answer.value };
  },
});
