import { READ_RESULT } from "../../harness/context/excerpt.ts";
import type { ToolSource } from "../../harness/tool/tool.ts";
import { askUser, handOff } from "./ask.ts";
import { readResult } from "./read-result.ts";
import { remember } from "./remember.ts";
import { runCode } from "./run-code.ts";

export const BUILT_IN_TOOLS: Record<string, ToolSource> = {
  ask_user: askUser,
  hand_off: handOff,
  remember,
  run_code: runCode,
  [READ_RESULT]: readResult,
};
