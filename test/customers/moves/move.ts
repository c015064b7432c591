import type { Conversation } from "../conversation.ts";
import type { Simulation } from "../simulation.ts";

/** One thing that may happen next. A run picks among the moves that are possible, by their weights. */
export interface Move {
  name: string;
  weight: number;
  /** The move is made only where this feature is on. */
  needs?: string;
  /** A move that has this is made on one of the tasks for which it holds. */
  on?: (task: Conversation) => boolean;
  make(sim: Simulation, task: Conversation): Promise<unknown> | unknown;
}

export const anyTask = (): boolean => true;

/** A fork is hidden from its customer. */
export const customersTask = (task: Conversation): boolean => !task.forkedFrom;

export const asksOf = (task: Conversation, who: "user" | "staff") =>
  task.openAsks.map(({ ask }) => ask).filter((ask) => ask.for === who);
