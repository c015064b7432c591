import type { Event } from "../../run/events.ts";
import type { EndedTurn } from "../journal.ts";
import { reportOf } from "../views/report.ts";
import { tallyOf } from "../views/tally.ts";
import { type Courier, eventsOf, isRealWork } from "./courier.ts";

const changesListing = ({ type }: Event): boolean =>
  type.startsWith("ask.") || type === "turn.started" || type === "task.cancelled";

/** Keeps the task's line in the Tenant's index up to date. */
export const report: Courier<null> = {
  parcelsIn: ({ status, events }) => (status || events.some(changesListing) ? [null] : []),
  deliver: (_parcel, { journal, workAt }) =>
    journal.host.tenant().report(reportOf(journal, workAt)),
};

/** Adds each turn to the Tenant's statistics. */
export const stats: Courier<EndedTurn> = {
  parcelsIn: ({ turns }, journal) => (isRealWork(journal) ? turns : []),
  deliver: (turn, { journal }) =>
    journal.host.tenant().count(tallyOf(eventsOf(turn, journal), turn.configVersion, journal)),
};
