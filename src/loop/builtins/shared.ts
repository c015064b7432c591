import type { RunContext } from "../../run/kind.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Loop } from "../state.ts";

/** The parameters of a tool that needs one text, and may take more. */
export const oneText = (name: string, optional: JsonObject = {}): JsonObject => ({
  type: "object",
  properties: { [name]: { type: "string", minLength: 1 }, ...optional },
  required: [name],
});

/** The agent that made the call, if one did. */
export const callingAgent = (context: RunContext): Loop | undefined =>
  context.inputOf("tool")?.loop;
