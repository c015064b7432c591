// The task's side of a channel: what becomes of the events that it is handed.

import type { Pinned } from "../../config/configs.ts";
import type { Upload } from "../../conversation/file.ts";
import type { Message, Speaker } from "../../conversation/message.ts";
import { partsFrom } from "../../conversation/message.ts";
import { seqOfAsk } from "../../run/decide.ts";
import type { Caller, Refusal } from "../../task/access.ts";
import { isRefusal } from "../../task/access.ts";
import { keepFiles, refuseFiles } from "../../task/commands/files.ts";
import type { Idempotency } from "../../task/commands/idempotency.ts";
import { noteTaken, recognise } from "../../task/commands/idempotency.ts";
import type { Sending } from "../../task/commands/send.ts";
import { addMessage } from "../../task/commands/send.ts";
import { staffSpeaker } from "../../task/commands/speaker.ts";
import { queueAgain } from "../../task/intake.ts";
import type { Journal } from "../../task/journal/journal.ts";
import type { Input } from "../../task/journal/state.ts";
import { required } from "../../util/assert.ts";
import { canonical } from "../../util/json.ts";
import { digest, paragraphs } from "../../util/text.ts";
import { Desk } from "./desk.ts";
import type { Destination } from "./events.ts";
import { unsentOf } from "./parcel.ts";
import type { Thread } from "./state.ts";
import type { ChannelEvent } from "./type.ts";

/** An event whose words have been masked, and whose files have been checked. */
export type Arrival = Arrived<ChannelEvent>;
type Arrived<Each> = Each extends { text: string }
  ? Omit<Each, "files"> & {
      files?: Upload[];
      /** Files that the agent does not take. Staff get them in a note. */
      filesForStaff?: Upload[];
      /** The `seq` that the message's token names. */
      repliesTo?: number;
    }
  : Each;

export interface Taking {
  arrival: Arrival;
  destination: Pick<Destination, "name" | "isDesk" | "maxTextLength">;
  config: Pinned;
}

/**
 * Takes one event, unless it has come before. Once something has been appended a command cannot refuse, so
 * a message that the task cannot take is reported as `refused`. A task `isRetired` once its agent has left the config.
 */
export function takeArrival(
  journal: Journal,
  caller: Caller,
  { arrival, destination, config }: Taking,
): Refusal | { refused?: Refusal; isRetired?: true } {
  const idempotency = arrival.type === "status" ? undefined : idempotencyKeyOf(arrival.id);
  if (recognise(journal, caller, idempotency) !== "new") return {};
  const { agents, graphs } = journal.compile(config);
  const { agent, isHeld } = journal.state;
  if (!(agents[agent] ?? graphs[agent]) && !journal.tree && !isHeld) return { isRetired: true };
  const thread = address(
    journal,
    { ...destination, contact: arrival.contact, address: journal.values.keep(arrival.address) },
    config,
  );
  const { releaseAfterSeconds } = journal.compile(config).desk;
  const desk = new Desk(journal, thread, releaseAfterSeconds);

  if (arrival.type === "status") desk.noteChange(arrival.status, arrival.changedAt);
  else if (arrival.type !== "message") takeFromStaff(journal, arrival, desk);
  else {
    desk.noteStatusOf(arrival, "staff");
    const refused = takeMessage(journal, caller, arrival, config);
    if (refused) return journal.committedStatus ? { refused } : refused;
    desk.noteStatusOf(arrival, "closed");
  }
  noteTaken(journal, caller, idempotency);

  return {};
}

export const idempotencyKeyOf = (id: string): Idempotency => ({
  key: digest(`channel ${id}`),
  hash: "",
});

function address(
  journal: Journal,
  given: Omit<Destination, "configVersion">,
  config: Pinned,
): Thread {
  const { shared } = journal.state;
  const isKnown =
    shared.thread?.configVersion === config.version &&
    canonical(shared.thread.address) === canonical(given.address);
  if (!isKnown) {
    journal.pin(config);
    journal.append({ type: "channel.addressed", ...given, configVersion: config.version });
  }
  return required(shared.thread, "the task's thread");
}

function takeMessage(
  journal: Journal,
  caller: Caller,
  arrival: Extract<Arrival, { type: "message" }>,
  config: Pinned,
): Refusal | undefined {
  const { text, original, sentAt, status, repliesTo = approvalSeenBy(arrival, journal) } = arrival;
  const { input, files } = fitting(text, arrival.files, journal);
  const marks = {
    original: original === undefined ? undefined : journal.values.keep(original),
    written: sentAt === undefined ? undefined : { at: sentAt, status },
  };
  if (arrival.isVerified && !journal.state.shared.thread?.isVerified)
    journal.append({ type: "channel.verified", claims: journal.values.keep(caller.claims) });
  const seq = addMessage(journal, caller, {
    input,
    files,
    config,
    repliesTo,
    marks,
    isTextOnly: true,
  });
  if (isRefusal(seq)) return seq;
  if (arrival.filesForStaff)
    addWords(
      journal,
      { text: "These files came with the message.", files: arrival.filesForStaff },
      { author: "agent", note: true },
    );
  return undefined;
}

/** The `seq` of the approval that the user can have read when they wrote. It is 0 if there is none. */
function approvalSeenBy({ sentAt = Infinity }: { sentAt?: number }, journal: Journal): number {
  const { thread, undelivered = {} } = journal.state.shared;
  const ask = journal.tree?.asking.get(thread?.approvalId ?? "")?.ask;
  if (!ask) return 0;
  const seq = seqOfAsk(ask.id);
  const isBehind = unsentOf(journal).some(
    (parcel) => parcel.seq < seq || (parcel.seq === seq && parcel.attempts > 0),
  );
  // A platform shows a message a moment before it says that it has taken it.
  const shownAt = Math.max(ask.openedAt, (thread?.approvalSentAt ?? 0) - 1000);
  return isBehind || undelivered[seq] || sentAt <= shownAt ? 0 : seq;
}

function takeFromStaff(
  journal: Journal,
  arrival: Extract<Arrival, { type: "reply" | "note" }>,
  desk: Desk,
): void {
  const person = desk.callerFor(arrival);
  if (arrival.type === "reply") desk.noteReply(person, arrival);
  const { held } = journal.state;
  addWords(journal, arrival, {
    ...staffSpeaker(person),
    note: arrival.type === "note" || undefined,
  });
  // A reply settles all that is held, but one that comes late has not answered what was written after it.
  const isLater = ({ messageSeq }: Input): boolean =>
    (journal.event(messageSeq)?.message?.written?.at ?? 0) > (arrival.sentAt ?? Infinity);
  if (arrival.type === "reply") queueAgain(journal, held.filter(isLater));
}

/** Adds words from the channel to the log, on staff's side of the conversation. */
export function addWords(
  journal: Journal,
  words: { text: string; files?: Upload[] },
  speaker: Speaker & Pick<Message, "note">,
): void {
  const { input, files } = fitting(words.text, words.files, journal);
  const parts = partsFrom(journal.values.keep(input), keepFiles(journal, files));
  journal.append({
    type: "message.added",
    message: { role: "assistant", ...speaker, parts, isFromChannel: true },
  });
}

/** A sender cannot be asked to try again with less, so files that the task has no room for are only named. */
function fitting(
  text: string,
  files: Upload[] | undefined,
  journal: Journal,
): Pick<Sending, "files"> & { input: string } {
  if (!refuseFiles(journal, files)) return { input: text, files };
  return { input: paragraphs(text, ...(files ?? []).map(({ name }) => unreadFile(name))) };
}

export const unreadFile = (name: string): string =>
  `[The attached file ${JSON.stringify(name)} could not be read.]`;
