import type { Reason, ShownAsk, ShownEvent } from "../api/shapes.ts";
import { textOf } from "../format.ts";

export interface ToolUse {
  tool: string;
  status: "open" | "done" | "failed";
}

export type Entry = { seq: number } & (
  | { kind: "user" | "assistant" | "note" | "failure"; text: string }
  | { kind: "tools"; uses: ToolUse[] }
);

/** A journal as a conversation: what was said, the tools at work between, and who decided what. */
export function entriesOf(events: ShownEvent[]): Entry[] {
  const entries: Entry[] = [];
  const uses = new Map<unknown, ToolUse>();
  const asks = new Map<unknown, ShownAsk>();
  let streamed: unknown;

  for (const event of events) {
    const { seq } = event;
    const add = (kind: Exclude<Entry["kind"], "tools">, value: unknown): number =>
      entries.push({ seq, kind, text: textOf(value) });

    switch (event.type) {
      case "turn.started":
        streamed = undefined;
        add("user", event.input);
        break;
      case "model.finished":
        if (event.text) add("assistant", event.text);
        streamed = event.text ?? streamed;
        break;
      case "tool.started": {
        if (uses.has(event.callId)) break;
        const use: ToolUse = { tool: String(event.tool), status: "open" };
        const last = entries.at(-1);
        uses.set(event.callId, use);
        if (last?.kind === "tools") last.uses.push(use);
        else entries.push({ seq, kind: "tools", uses: [use] });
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
        const isTheirs = ask?.kind === "question" && ask.for === "user";
        const said = event.said ?? (isTheirs ? event.value : undefined);
        if (isTheirs) add("assistant", ask.message);
        if (said !== undefined) add("user", said);
        else add("note", decisionOf(event, ask));
        break;
      }
      case "task.forked":
        add("note", `${event.by} forked the task here`);
        break;
      case "turn.ended": {
        const { status, output } = event;
        if (status === "cancelled") add("note", "Cancelled");
        else if (status !== "done")
          add("failure", `It ${status}. ${(event.reason as Reason).message}`);
        else if (output !== null && output !== streamed) add("assistant", output);
        break;
      }
    }
  }
  return entries;
}

function decisionOf({ by, decision, note }: ShownEvent, ask: ShownAsk | undefined): string {
  const subject = ask?.tool ?? `the ${ask?.kind}`;
  if (!by) return `Nobody answered for ${subject} in time`;
  return `${by} chose “${decision}” for ${subject}${note ? `: ${note}` : ""}`;
}
