import { eventsOfType } from "../../src/api/event.ts";
import { MessageLog } from "../../src/conversation/log.ts";
import { isObject } from "../../src/util/json.ts";
import type { ShownAsk, ShownEvent, ShownMessage } from "../api/shapes.ts";
import { closingInWords } from "../ask/decisions.ts";
import { eventInWords, whyUndelivered } from "../task/event-words.ts";

export interface ToolUse {
  tool: string;
  status: "open" | "done" | "failed" | "cancelled";
}

export type Entry = { seq: number } & (
  | { kind: "message"; message: ShownMessage; isQueued: boolean }
  | { kind: "note" | "failure"; text: string }
  | { kind: "tools"; uses: ToolUse[] }
);

/** The task's log of messages, with the tools that were at work between them, and who decided what. */
export function entriesOf(events: ShownEvent[]): Entry[] {
  const log = new MessageLog<ShownMessage>();
  for (const event of events) log.fold(event);
  const rated = eventsOfType(events, "message.rated");
  const ratings = new Map(
    rated.map(({ messageId, rating, comment }) => [messageId, { rating, comment }]),
  );
  const undelivered = undeliveredIn(events);
  const messages = log.entries.map(
    ({ seq, message, enteredAt }): Entry => ({
      seq,
      kind: "message",
      message: { ...message, ...ratings.get(message.id), undelivered: undelivered.get(seq) },
      isQueued: enteredAt === undefined,
    }),
  );

  const entries: Entry[] = [];
  const all = [...earlierIn(events), ...messages, ...activityIn(events)];
  for (const entry of all.sort((one, other) => one.seq - other.seq)) {
    const last = entries.at(-1);
    if (entry.kind === "tools" && last?.kind === "tools") last.uses.push(...entry.uses);
    else entries.push(entry);
  }
  return entries;
}

/** Why each event that has not reached the user has not, by its `seq`. */
function undeliveredIn(events: ShownEvent[]): Map<number, string> {
  const reasons = new Map<number, string>();
  for (const event of events) {
    if (event.type === "message.undelivered") reasons.set(event.of, whyUndelivered(event));
    if (event.type === "message.delivered") reasons.delete(event.of);
  }
  return reasons;
}

export const queuedIn = (events: ShownEvent[]): number =>
  entriesOf(events).filter((entry) => entry.kind === "message" && entry.isQueued).length;

/** The history that a chat client brought with it. One that is too large to show comes as text. */
function earlierIn([created]: ShownEvent[]): Entry[] {
  if (created?.type !== "task.created" || !Array.isArray(created.history)) return [];
  return created.history.map(({ role, content }) => {
    const author = role === "user" ? "user" : "agent";
    const message = { id: "", at: created.at, turn: 0, role, author, content } as const;
    return { seq: 0, kind: "message", message, isQueued: false };
  });
}

const ROUTINE = [
  "answer.withheld",
  "guard.judged",
  "caps.released",
  "channel.addressed",
  "message.delivered",
  "message.undelivered",
  "recovery.started",
  "recovery.finished",
  "review.finished",
  "review.failed",
];

/** These come all the time, or are shown in another way, so only the list of events tells of them. */
const isRoutine = (event: ShownEvent): boolean =>
  ROUTINE.includes(event.type) ||
  (event.type === "input.entered" && event.cutsFrom !== undefined) ||
  (event.type === "caps.finished" && Boolean(event.caps?.every(({ fits }) => fits)));

const REFUSALS = ["forbidden", "schema", "repeat"];

/** What happened beside the messages, less what happened in turns that an edit has replaced. */
function activityIn(events: ShownEvent[]): Entry[] {
  let entries: Entry[] = [];
  const uses = new Map<string, ToolUse>();
  const asks = new Map<string, ShownAsk>();
  const undelivered = undeliveredIn(events);
  let isCutByTakeover = false;

  for (const event of events) {
    const { seq, cutsFrom } = event;
    const add = (kind: "note" | "failure", text: string): number =>
      entries.push({ seq, kind, text });
    if (cutsFrom !== undefined) entries = entries.filter((entry) => entry.seq < cutsFrom);
    const words = isRoutine(event) ? undefined : eventInWords(event);
    if (words) add("note", words);
    // A notice or an approval has no message on which to say so.
    if (undelivered.has(seq) && !event.message)
      add(
        "failure",
        `What the user was to be told here was not delivered. ${undelivered.get(seq)}`,
      );

    switch (event.type) {
      case "tool.started": {
        if (uses.has(event.callId)) break;
        if (event.tool === "hand_off") {
          add(
            "note",
            `Handed off to staff: ${isObject(event.args) ? event.args.reason : event.args}`,
          );
          break;
        }
        const use: ToolUse = { tool: event.tool, status: "open" };
        uses.set(event.callId, use);
        entries.push({ seq, kind: "tools", uses: [use] });
        break;
      }
      case "tool.finished": {
        const use = uses.get(event.callId);
        const isCancelled = event.reason?.code === "cancelled";
        if (use) use.status = event.ok ? "done" : (isCancelled && "cancelled") || "failed";
        // A call that was refused never started, so nothing else tells of it.
        else if (event.reason && REFUSALS.includes(event.reason.code))
          add("note", `${event.tool} was refused. ${event.reason.message}`);
        break;
      }
      case "ask.opened":
        asks.set(event.ask.id, event.ask);
        break;
      case "ask.answered": {
        const ask = asks.get(event.askId);
        const isMessage = "said" in event || (ask?.for === "user" && event.decision === "reply");
        if (!isMessage) add("note", closingInWords(event, ask));
        break;
      }
      case "task.takenOver":
      case "task.released":
      case "task.cancelled":
        isCutByTakeover = event.type === "task.takenOver";
        break;
      case "turn.ended":
        // A takeover cancels the turn, and has its own line.
        if (event.status === "cancelled" && !isCutByTakeover) add("note", "Cancelled");
        if (event.reason) add("failure", `It ${event.status}. ${event.reason.message}`);
        break;
    }
  }
  return entries;
}
