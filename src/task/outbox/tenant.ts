import { isAtRest } from "../../api/status.ts";
import { isStaffReply } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import type { EndedTurn } from "../journal/journal.ts";
import type { JournalReader } from "../journal/reader.ts";
import { reportOf } from "../views/report.ts";
import { tallyOf } from "../views/tally.ts";
import { eventsOf, isRealWork, type Sink } from "./sink.ts";

const USUAL_QUEUE_MS = 250;

const LISTED_CHANGES = /^(ask\.|task\.|turn\.started|input\.joined)/;

const changesListing = ({ type, message }: Event, { features }: JournalReader): boolean =>
  LISTED_CHANGES.test(type) ||
  features.some(({ listed }) => listed?.includes(type)) ||
  Boolean(message && (isStaffReply(message) || (message.note && message.author === "user")));

/** Keeps the task's row in the Tenant's index up to date. */
export const report: Sink<null> = {
  payloadsIn: ({ status, events }, journal) =>
    // A backup copies a task at rest only if its row has changed, so every change of one is reported.
    status || isAtRest(journal.status) || events.some((event) => changesListing(event, journal))
      ? [null]
      : [],
  // Most tasks get their permit at once, and the Tenant is then spared a call.
  delayMs: ({ status }) => (status === "queued" ? USUAL_QUEUE_MS : 0),
  deliver: (_payload, { journal, host, workAt }) => host.tenant().report(reportOf(journal, workAt)),
};

/** Adds each turn to the Tenant's statistics. */
export const stats: Sink<EndedTurn> = {
  payloadsIn: ({ turns }, journal) => (isRealWork(journal) ? turns : []),
  deliver: (turn, { journal, host }) =>
    host.tenant().count(tallyOf(eventsOf(turn, journal), turn.configVersion, journal)),
};
