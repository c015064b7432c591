import { PINS_SHARE } from "../../harness/context/window.ts";
import type { Inner, ToolSource } from "../../harness/tool/tool.ts";
import { done, failed } from "../../run/events.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import { DEFAULT_CONTEXT_TOKENS } from "../config.ts";
import { boundOf, CONTEXT_BYTES_PER_TOKEN } from "../prompt.ts";
import { callingAgent, oneText } from "./shared.ts";

export const remember: ToolSource & { action: Inner } = {
  description: "Pins a short fact, so that it stays in view however long the conversation grows.",
  parameters: oneText("fact"),
  effect: "read",
  action: {
    remembers: true,
    next(call, context) {
      const fact = String(call.args.fact);
      const caller = callingAgent(context);

      const pins = context.shared.pins.map(({ text }) => text);
      if (pins.includes(fact)) return { end: done(context.keep({ remembered: fact })) };
      const bound = caller
        ? boundOf(caller, caller.agent.model)
        : DEFAULT_CONTEXT_TOKENS * CONTEXT_BYTES_PER_TOKEN;
      const bytes = jsonBytes([...pins, fact].map((each) => `\n- ${each}`).join(""));
      if (bytes > bound * PINS_SHARE || jsonBytes(fact) > LIMITS.messageBytes) {
        return { end: failed("tool", "There is no room for this fact, so it was not pinned.") };
      }
      return { note: { type: "fact.pinned", fact } };
    },
  },
};
