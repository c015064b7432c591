// Keeps a takeover in step with who has the conversation at a help desk. The desk's events may come twice, late or
// out of order, and some are only echoes of Troika's own changes, so each is judged by its time.

import type { Event } from "../../run/events.ts";
import type { Caller } from "../../task/access.ts";
import { commandsOf } from "../../task/commands/commands.ts";
import { withdraw } from "../../task/intake.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { endsTurn } from "../../task/journal/timeline.ts";
import { unsentOf } from "./parcel.ts";
import type { Thread } from "./state.ts";
import { AT_DESK } from "./state.ts";
import type { DeskStatus } from "./type.ts";

type Written = { sentAt?: number; status?: DeskStatus };

export class Desk {
  readonly #journal: Journal;
  readonly #thread: Thread;
  readonly #releaseAfterSeconds: number;

  constructor(journal: Journal, thread: Thread, releaseAfterSeconds: number) {
    this.#journal = journal;
    this.#thread = thread;
    this.#releaseAfterSeconds = releaseAfterSeconds;
  }

  /** A person at the desk or, with no `by`, the desk as a whole. */
  callerFor({ by, name }: { by?: string; name?: string } = {}): Caller {
    const id = AT_DESK + [this.#thread.name, by].filter(Boolean).join(":");
    return { id, role: "staff", permissions: [], claims: { name: name ?? this.#thread.name } };
  }

  noteChange(given: DeskStatus, changedAt: number): void {
    const journal = this.#journal;
    const { statusAt, lastWritten, overtakingSeq } = this.#thread;
    if (changedAt <= statusAt) return;
    // This is the echo of an earlier release. Even if it is not, the status that is about to be sent overrides it.
    if (given === "agent" && unsentOf(journal).some(({ seq }) => seq === overtakingSeq)) return;
    // A message that was written after the conversation was closed has opened it again.
    const isReopened = given === "closed" && lastWritten && lastWritten.at > changedAt;
    const status = isReopened ? (lastWritten.status ?? "agent") : given;
    journal.append({ type: "channel.status", status, changedAt });
    if (status === "closed") {
      withdraw(journal);
      commandsOf(journal).dismiss(journal, this.callerFor());
    }
    if (status === "staff") this.takeOver();
    else if (journal.state.isHeld) commandsOf(journal).release(journal, this.callerFor());
  }

  /** A message says who had the conversation, in case that change went unheard. It never hands one back. */
  noteStatusOf(
    { status, sentAt = this.#journal.now() }: Written,
    wanted: "staff" | "closed",
  ): void {
    const isAwaited = unsentOf(this.#journal).some(({ kind }) => kind === "status");
    const isNews = status !== this.#thread.status || status === "closed";
    if (status === wanted && isNews && !isAwaited) this.noteChange(status, sentAt);
  }

  /** A person's reply is a takeover, unless the conversation has been handed back or closed since. */
  noteReply(person: Caller, { status, sentAt = Infinity }: Written): void {
    if (status !== "closed" && sentAt >= this.#thread.statusAt) this.takeOver(person);
  }

  takeOver(caller = this.callerFor(), needsReply?: true): void {
    const journal = this.#journal;
    if (!journal.state.isHeld)
      commandsOf(journal).takeOver(journal, caller, {
        releaseAfterSeconds: this.#releaseAfterSeconds,
        needsReply,
      });
  }
}

/** Staff who work at a help desk never see the Inbox, so a hand-off, or an agent that cannot go on, gives them the conversation. */
export function handToDesk(event: Event, journal: Journal): void {
  const { thread } = journal.state.shared;
  if (!thread?.isDesk) return;
  const isHandOff = event.type === "ask.opened" && event.ask.handOff;
  const isEscalated = endsTurn(event) && (journal.state.shared.escalatedAt ?? 0) >= event.at;
  if (!isHandOff && !isEscalated) return;
  // If staff have had this message before and left it unanswered, a lapse would send it to and fro for ever.
  const isHandedAgain = journal.state.current?.joinedAt !== undefined;
  const desk = new Desk(journal, thread, journal.config.desk.releaseAfterSeconds);
  desk.takeOver(desk.callerFor(), isHandedAgain || undefined);
}
