import { z } from "zod";
import type { Feature } from "../../run/feature.ts";
import { foldSilence } from "./silence.ts";
import { followUp, skipIfOverdue } from "./timer.ts";

const agentKeys = {
  followUp: z
    .strictObject({
      afterSeconds: z
        .number()
        .positive()
        .max(366 * 86_400),
      input: z
        .string()
        .min(1)
        .describe("A template. It is for the model, and the user never sees it."),
    })
    .optional()
    .describe("Starts one more turn when the user has been silent for this long."),
};
type Keys = typeof agentKeys;

declare module "../../loop/hooks.ts" {
  interface AgentKeys extends Keys {}
}

export const followUps: Feature = {
  name: "followUps",
  keys: { agent: agentKeys },
  checkConfig({ agents }, _names, check) {
    for (const [name, agent] of Object.entries(agents)) {
      check.at("agents", name, "followUp", "input").template(agent.followUp?.input);
    }
  },
  initial: ({ at }) => ({ silence: { since: at } }),
  fold: (event, { state }) => foldSilence(state.shared.silence, event, state.isHeld),
  timer: followUp,
  afterRestore: skipIfOverdue,
};
