import { type LogChange, MessageLog } from "../../src/conversation/log.ts";
import type { Reason, ShownAsk, ShownEvent, ShownMessage } from "../api/shapes.ts";

export interface ToolUse {
  tool: string;
  status: "open" | "done" | "failed";
}

export type Entry = { seq: number } & (
  | { kind: "message"; message: ShownMessage; isQueued: boolean }
  | { kind: "note" | "failure"; text: string }
  | { kind: "tools"; uses: ToolUse[] }
);

/** The task's log of messages, with the tools that were at work between them, and who decided what. */
export function entriesOf(events: ShownEvent[]): Entry[] {
  const log = new MessageLog<ShownMessage>();
  for (const event of events) log.fold(event as ShownEvent & LogChange<ShownMessage>);
  const messages = log.entries.map(
    ({ seq, message, enteredAt }): Entry => ({
      seq,
      kind: "message",
      message,
      isQueued: enteredAt === undefined,
    }),
  );

  const entries: Entry[] = [];
  for (const entry of [...messages, ...activityIn(events)].sort((a, b) => a.seq - b.seq)) {
    const last = entries.at(-1);
    if (entry.kind === "tools" && last?.kind === "tools") last.uses.push(...entry.uses);
    else entries.push(entry);
  }
  return entries;
}

/** What happened beside the messages, less what happened in turns that an edit has replaced. */
function activityIn(events: ShownEvent[]): Entry[] {
  let entries: Entry[] = [];
  const uses = new Map<unknown, ToolUse>();
  const asks = new Map<unknown, ShownAsk>();

  for (const event of events) {
    const { seq, cutsFrom } = event;
    const add = (kind: "note" | "failure", text: string): number =>
      entries.push({ seq, kind, text });
    if (typeof cutsFrom === "number") entries = entries.filter((entry) => entry.seq < cutsFrom);

    switch (event.type) {
      case "tool.started": {
        if (uses.has(event.callId)) break;
        const use: ToolUse = { tool: String(event.tool), status: "open" };
        uses.set(event.callId, use);
        entries.push({ seq, kind: "tools", uses: [use] });
        break;
      }
      case "tool.finished": {
        const use = uses.get(event.callId);
        if (use) use.status = event.ok ? "done" : "failed";
        break;
      }
      case "ask.opened": {
        const ask = event.ask as ShownAsk;
        asks.set(ask.id, ask);
        break;
      }
      case "ask.answered": {
        const ask = asks.get(event.askId);
        const isMessage = "said" in event || (ask?.for === "user" && event.decision === "reply");
        if (!isMessage) add("note", decisionOf(event, ask));
        break;
      }
      case "task.forked":
        add("note", `${event.by} forked the task here`);
        break;
      case "turn.ended":
        if (event.status === "cancelled") add("note", "Cancelled");
        else if (event.status !== "done")
          add("failure", `It ${event.status}. ${(event.reason as Reason).message}`);
        break;
    }
  }
  return entries;
}

function decisionOf({ by, name, decision, note }: ShownEvent, ask: ShownAsk | undefined): string {
  const subject = ask?.tool ?? `the ${ask?.kind}`;
  if (!by) return `Nobody answered for ${subject} in time`;
  return `${name ?? by} chose “${decision}” for ${subject}${note ? `: ${note}` : ""}`;
}
