import type { Simulation } from "../simulation.ts";
import { everyMessageIsAnswered } from "./answers.ts";
import { writesAreApproved } from "./approvals.ts";
import { staffAsksStayOpen } from "./asks.ts";
import { backupKnowsAll } from "./backups.ts";
import { notesAndBlocksHold } from "./boundaries.ts";
import { capsHold } from "./caps.ts";
import { channelsCarryAll } from "./channels.ts";
import { backtestAgrees, countsMatch } from "./counts.ts";
import { dataIsAccountedFor } from "./data.ts";
import { noWriteIsRepeated } from "./repeats.ts";
import { teamsDecide } from "./teams.ts";

/** `what` is the same for every case of one kind, so that a run of many seeds can count them. */
export type Complaint = [what: string, details: string];

type Check = (sim: Simulation) => Iterable<Complaint> | AsyncIterable<Complaint>;

export const PROMISES: Record<string, Check> = {
  answers: everyMessageIsAnswered,
  approvals: writesAreApproved,
  repeats: noWriteIsRepeated,
  caps: capsHold,
  asks: staffAsksStayOpen,
  channels: channelsCarryAll,
  data: dataIsAccountedFor,
  teams: teamsDecide,
  counts: countsMatch,
  backtests: backtestAgrees,
  backups: backupKnowsAll,
  boundaries: notesAndBlocksHold,
};

/** Lets the shop come to rest, and then checks every promise. */
export async function judge(sim: Simulation): Promise<void> {
  await sim.comeToRest();
  for (const [promise, check] of Object.entries(PROMISES)) {
    for await (const [what, details] of check(sim)) complain(sim, `${promise}: ${what}`, details);
  }
}

export function complain(sim: Simulation, what: string, details: string): void {
  if (sim.broken.has(what)) return;
  sim.broken.set(what, details);
  sim.tell(`BROKEN ${what}`, details);
}
