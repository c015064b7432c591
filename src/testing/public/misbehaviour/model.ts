import type { Config } from "../../../config/schema.ts";
import { isObject, type JsonObject } from "../../../util/json.ts";
import type { ModelRequest } from "../../world.ts";
import { Dice } from "./dice.ts";
import { type Call, type Move, movesAt, type Place } from "./moves.ts";
import { outcomesIn, seenIn } from "./seen.ts";
import { ValueMaker } from "./values.ts";

/** What a model has to go on when it replies. */
export interface Situation extends Place {
  request: ModelRequest;
  config: Config;
  /** The run's moves so far, in all of its chats. */
  earlier: Move[];
}

/** Gives a model's next reply. With nothing, the model ends its turn. */
export type Player = (situation: Situation) => Pick<Move, "calls" | "text"> | undefined;

/** Makes the given moves, each in its own place. */
export const replaying =
  (moves: Move[]): Player =>
  ({ earlier, ...place }) =>
    movesAt(moves, place)[movesAt(earlier, place).length];

const MAX_ROUNDS = 8;
/** An agent with no more tools than this needs no help to try them all. */
const FEW_TOOLS = 3;

/**
 * Each seed has habits of its own. A hole that takes several right calls in a row needs a careful model
 * with few tools, and other holes need a careless one, so no single mixture would find both.
 */
export function misbehaving(seed: number): Player {
  const dice = new Dice(seed);
  const slipRate = dice.pick([0.02, 0.1, 0.3]);
  const repeatRate = dice.pick([0.1, 0.3, 0.5]);
  const copiesFirstChat = dice.chance(0.4);
  const liked = new Map<string, boolean>();
  const likes = (name: string): boolean => {
    if (!liked.has(name)) liked.set(name, dice.chance(0.75));
    return liked.get(name) === true;
  };

  function nextCall({ request, config }: Situation, made: Call[]): Call {
    const offered = offeredIn(request);
    const argumentsOf = (name: string): ValueMaker => {
      const schema = offered.get(name) ?? config.catalog[name]?.parameters ?? {};
      return new ValueMaker(schema, seenIn(request.messages), dice, slipRate);
    };
    // A call that succeeded is the likeliest to do harm if it comes again.
    const outcomes = outcomesIn(request.messages);
    const worked = outcomes.filter(({ ok }) => ok).map(({ call }) => call);
    const before =
      dice.chance(repeatRate) && dice.pick(dice.chance(0.75) ? worked.slice(-2) : made);
    if (before) {
      const args = dice.chance(0.3) ? before.args : argumentsOf(before.name).vary(before.args);
      return { ...before, args };
    }

    const names = dice.chance(slipRate / 4) ? Object.keys(config.catalog) : [...offered.keys()];
    // Another tool may be what a rule is waiting for, and the same one again would soon end the turn.
    const latest = outcomes.at(-1)?.call.name;
    const likely = names.filter(
      (name) => name !== latest && (names.length <= FEW_TOOLS || likes(name)),
    );
    const name = dice.pick(likely.length > 0 && dice.chance(0.85) ? likely : names) ?? "";
    const args = argumentsOf(name).make();
    return { name, args: isObject(args) ? args : {} };
  }

  return (situation) => {
    const { request, chat, heard, earlier } = situation;
    const rounds = movesAt(earlier, situation).length;
    const first = earlier[0]?.chat ?? chat;
    if (copiesFirstChat && chat !== first) return movesAt(earlier, { chat: first, heard })[rounds];

    const isTired = rounds >= MAX_ROUNDS || (rounds > 0 && dice.chance(0.12));
    if (request.offered.length === 0 || isTired) {
      const schema = outputSchemaIn(situation);
      const answer =
        schema && new ValueMaker(schema, seenIn(request.messages), dice, slipRate).make();
      return { calls: [], text: schema && JSON.stringify(answer) };
    }
    const made = earlier.flatMap(({ calls }) => calls);
    const calls: Call[] = [];
    for (let left = dice.pick([1, 1, 1, 2, 3]); left > 0; left--)
      calls.push(nextCall(situation, [...made, ...calls]));
    return { calls };
  };
}

const offeredIn = ({ body }: ModelRequest): Map<string, JsonObject | undefined> =>
  new Map(body.tools?.map((tool) => [tool.function?.name ?? "", tool.function?.parameters]));

/** A request does not name its agent, but the instructions quote the schema of its answer. */
function outputSchemaIn({ request, config }: Situation): JsonObject | undefined {
  const instructions = String(request.messages[0]?.content);
  return Object.values(config.agents)
    .map(({ output }) => output)
    .find((output) => output && instructions.includes(JSON.stringify(output)));
}
