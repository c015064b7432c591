// Whose an ask is. The server enforces this, and the console only avoids offering what it would refuse.

import type { Me, ShownAsk, Summary } from "../api/shapes.ts";

/** An ask has this team when its own could not be worked out. */
const ADMIN_ONLY = "admin";

export const teamInWords = (team: string): string =>
  team === ADMIN_ONLY ? "admin only" : `team ${team}`;

export const isForTeamOf = ({ teams }: Me, { team }: ShownAsk): boolean =>
  team !== undefined && team !== ADMIN_ONLY && teams.includes(team);

export const hasWorkFor = (me: Me, { asks }: Summary): boolean =>
  asks.some((ask) => isForTeamOf(me, ask));

/** The ask that stands for a task in a list. One for the reader's teams is why the task comes first. */
export const leadingAskOf = ({ asks }: Summary, me: Me): ShownAsk | undefined =>
  asks.find((ask) => isForTeamOf(me, ask)) ?? asks.find((ask) => ask.for === "staff");

/** What only an ask's team may do, by its kind. A question's team only routes it. */
const RESERVED: Partial<Record<ShownAsk["kind"], string>> = {
  approval: "approve this",
  outcome: "retry this call, or say what became of it",
  undo: "retry or skip this undo",
};

/** Says who may decide an ask, if the reader may not. */
export function whoMayDecide(ask: ShownAsk, me: Me): string | undefined {
  const deed = RESERVED[ask.kind];
  if (!deed || !ask.team || me.role === "admin" || isForTeamOf(me, ask)) return undefined;
  const who = ask.team === ADMIN_ONLY ? "an admin" : `the ${ask.team} team or an admin`;
  return `Only ${who} may ${deed}.`;
}
