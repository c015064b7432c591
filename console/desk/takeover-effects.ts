import type { ShownEvent, Summary } from "../api/shapes.ts";
import { hasOpenGraph, openTurnIn } from "../api/status.ts";
import { kindOf } from "../ask/decisions.ts";
import { userName } from "../format.ts";

/** What a takeover would do to a task that nobody has, as `src/features/takeover/commands.ts` decides it. */
export function effectsOfTakeover(task: Summary, events: ShownEvent[]): string {
  const { agent, asks } = task;
  const [started] = openTurnIn(events);
  if (!started) return `Take over silences ${agent} until you hand back.`;

  const isGraph = hasOpenGraph(events);
  const staying = asks.filter((ask) => (isGraph ? !ask.handOff : !endsWithTurn(ask)));
  const kinds = [...new Set(staying.map(kindOf))].join(" and ");
  const stays = `The ${kinds} ${staying.length > 1 ? "asks stay" : "stays"} open.`;
  if (isGraph) {
    const suspends = `Take over suspends ${agent} until you hand back, and undoes nothing.`;
    return kinds ? `${suspends} ${stays}` : suspends;
  }
  if (kinds) {
    return `Take over undoes nothing. ${stays} ${agent} may finish that turn, and is then silent.`;
  }

  const ends = asks.some((ask) => ask.handOff) ? "closes the hand-off" : `ends ${agent}'s turn`;
  const cuts = `Take over ${ends}, and undoes nothing.`;
  const isFollowUp = started.type === "turn.started" && started.isFollowUp;
  if (isFollowUp || !awaitsReply(events)) return cuts;
  return `${cuts} If you hand back without a reply, ${agent} answers ${userName(task.user)}.`;
}

const endsWithTurn = ({ kind }: Summary["asks"][number]): boolean =>
  kind === "question" || kind === "client";

/** Whether the user has spoken since staff last replied. */
const awaitsReply = (events: ShownEvent[]): boolean =>
  events.findLast(({ message }) => message && !message.note && message.author !== "agent")?.message
    ?.role === "user";
