import { answer } from "./answer.ts";
import { release, reply, takeOver } from "./desk.ts";
import { send } from "./send.ts";
import { cancel, clearQueue, pause, resume } from "./steer.ts";

/** What a request may do to a task. Each command appends events, or refuses and appends none. */
export const COMMANDS = {
  send,
  answer,
  cancel,
  clearQueue,
  pause,
  resume,
  takeOver,
  reply,
  release,
};

type EngineCommands = typeof COMMANDS;

/** Features add their own. */
export interface Commands extends EngineCommands {}
