import type { Event } from "../../run/events.ts";
import type { EndedTurn } from "../journal/journal.ts";
import { reportOf } from "../views/report.ts";
import { tallyOf } from "../views/tally.ts";
import { eventsOf, isRealWork, type Sink } from "./sink.ts";

const changesListing = ({ type }: Event): boolean =>
  type.startsWith("ask.") || type === "turn.started" || type === "task.cancelled";

/** Keeps the task's line in the Tenant's index up to date. */
export const report: Sink<null> = {
  payloadsIn: ({ status, events }) => (status || events.some(changesListing) ? [null] : []),
  deliver: (_payload, { journal, host, workAt }) => host.tenant().report(reportOf(journal, workAt)),
};

/** Adds each turn to the Tenant's statistics. */
export const stats: Sink<EndedTurn> = {
  payloadsIn: ({ turns }, journal) => (isRealWork(journal) ? turns : []),
  deliver: (turn, { journal, host }) =>
    host.tenant().count(tallyOf(eventsOf(turn, journal), turn.configVersion, journal)),
};
