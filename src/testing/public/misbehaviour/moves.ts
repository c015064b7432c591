import type { JsonObject } from "../../../util/json.ts";

export interface Call {
  name: string;
  args: JsonObject;
}

/** Where in a scenario a model was asked. */
export interface Place {
  chat: string;
  /** How many messages the user had sent. A turn would not do, since a message may join one. */
  heard: number;
}

/** One reply of the model. A run can be played again from its moves alone. */
export interface Move extends Place {
  calls: Call[];
  text?: string;
}

export const movesAt = (moves: Move[], { chat, heard }: Place): Move[] =>
  moves.filter((move) => move.chat === chat && move.heard === heard);
