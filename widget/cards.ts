import type { ShownEvent } from "../src/features/events.ts";
import type { Json } from "../src/util/json.ts";

/** The card of a call that has ended since the agent last spoke. Its next message will carry those that still hold. */
export interface LiveCard {
  seq: number;
  data: Json;
  isWrite: boolean;
}

/** Follows the deployment's rule: what was read does not outlast a write, or the message that it was read for. */
export function foldCards(cards: LiveCard[], event: ShownEvent): LiveCard[] {
  if (event.type === "turn.started" || event.message?.author === "agent") return [];
  const ofWrites = cards.filter(({ isWrite }) => isWrite);
  if (event.type === "input.taken") return ofWrites;
  if (event.type !== "tool.finished") return cards;
  const { seq, card, isWrite = false } = event;
  const kept = isWrite ? ofWrites : cards;
  return card ? [...kept, { seq, data: card, isWrite }] : kept;
}
