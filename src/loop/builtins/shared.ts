import type { RunContext } from "../../run/kind.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Loop } from "../state.ts";

/** The parameters of a tool that takes one text. */
export const oneText = (name: string): JsonObject => ({
  type: "object",
  properties: { [name]: { type: "string", minLength: 1 } },
  required: [name],
});

/** The agent that made the call, if one did. */
export const callingAgent = (context: RunContext): Loop | undefined =>
  context.inputOf("tool")?.loop;
