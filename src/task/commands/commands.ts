import { mergedOf } from "../../run/feature.ts";
import type { Journal } from "../journal/journal.ts";
import { answer } from "./answer.ts";
import { reply } from "./reply.ts";
import { send } from "./send.ts";
import { cancel, clearQueue, pause, resume, stop } from "./steer.ts";

/**
 * What a request may do to a task. Each command appends events, or refuses and appends none. The role
 * that a command needs is declared and checked by its route. A command checks only what depends on
 * the task, such as whom an ask is for.
 */
export const COMMANDS = {
  send,
  answer,
  cancel,
  stop,
  clearQueue,
  pause,
  resume,
  reply,
};

type EngineCommands = typeof COMMANDS;

/** Features add their own. */
export interface Commands extends EngineCommands {}

export const commandsOf = ({ features }: Journal): Commands =>
  ({ ...mergedOf(features, (feature) => feature.commands), ...COMMANDS }) as Commands;
