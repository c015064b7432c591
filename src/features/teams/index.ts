import type { ToolSource } from "../../harness/tool/tool.ts";
import { handOff } from "../../loop/builtins/ask.ts";
import { oneText } from "../../loop/builtins/shared.ts";
import type { Feature } from "../../run/feature.ts";
import { addTeam, refuseOutsider, repeatsGoToStaff } from "./asks.ts";
import { checkTeams, deskKeys, toolKeys } from "./config.ts";
import { noteWhoseClaims } from "./team.ts";

export const teams: Feature = {
  name: "teams",
  keys: { desk: deskKeys, tool: toolKeys },
  checkConfig: checkTeams,
  fold: noteWhoseClaims,
  callCheck: repeatsGoToStaff,
  overrule: addTeam,
  refuseAnswer: refuseOutsider,
  tools({ desk }): Record<string, ToolSource> {
    const listed = Object.entries(desk.teams);
    if (listed.length === 0) return {};
    const team = {
      type: "string",
      enum: listed.map(([name]) => name),
      description: `Leave it out if none fits.\n${listed.map(([name, covers]) => `${name}: ${covers}`).join("\n")}`,
    };
    return { hand_off: { ...handOff, parameters: oneText("reason", { team }) } };
  },
};
