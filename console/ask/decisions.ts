import { RESTORED_WARNING } from "../../src/features/recovery/warning.ts";
import type { Closing } from "../../web/feed.ts";
import type { ShownAsk } from "../api/shapes.ts";
import { textOf } from "../format.ts";
import { blankOf, takesJson } from "../ui/json-input.ts";
import { changesBetween } from "./changes.ts";

/** One button of an ask. With a `field`, it asks for that before it is sent. */
export interface Choice {
  decision: string;
  label: string;
  field?: {
    name: "value" | "note";
    label: string;
    isJson: boolean;
    initial: string;
    submit: string;
  };
}

const LABELS: Record<string, string> = {
  continue: "Continue",
  stop: "Stop here",
  failed: "It did not happen",
  retry: "Try it again",
  skip: "Skip this undo",
};

export const kindOf = (ask: ShownAsk): string => (ask.handOff ? "hand-off" : ask.kind);

/** The default message of an approval quotes its arguments as JSON, which a card shows as fields. */
export function questionOf(ask: ShownAsk): string {
  const { kind, tool, earlier = "" } = ask;
  const message = ask.restored ? ask.message.replace(`${RESTORED_WARNING} `, "") : ask.message;
  const isDefault = message.slice(earlier.length).trimStart().startsWith(`Approve ${tool} with {`);
  return kind === "approval" && isDefault ? `${earlier} Allow ${tool}?`.trimStart() : message;
}

const DEEDS: Record<string, string> = {
  approve: "approved",
  reject: "rejected",
  reply: "answered",
  continue: "chose to go on past",
  stop: "chose to stop at",
  happened: "confirmed the success of",
  failed: "confirmed the failure of",
  retry: "chose to retry",
  skip: "skipped",
};

/** Says who closed an ask, and how. */
export function closingInWords(closing: Closing, ask: ShownAsk | undefined): string {
  const subject = ask?.tool ?? `the ${ask?.kind ?? "ask"}`;
  if (closing.type === "ask.closed") return "This was closed without an answer";
  const { by, name, decision, note, value } = closing;
  if (ask?.kind === "client" && by) {
    return `The browser ${decision === "result" ? "ran" : "could not run"} ${subject}${note ? `: ${note}` : ""}`;
  }
  if (!by) return `Nobody answered for ${subject} in time`;
  const deed = DEEDS[decision] ?? `chose “${decision}” for`;
  const changes =
    decision === "approve" && value !== undefined ? changesBetween(ask?.args, value) : [];
  const edited = changes.length > 0 ? `, with changes (${changes.join("; ")})` : "";
  return `${name ?? by} ${deed} ${subject}${edited}${note ? `: ${note}` : ""}`;
}

export const choicesOf = (ask: ShownAsk): Choice[] =>
  ask.decisions.flatMap((decision) => choicesFor(decision, ask));

function choicesFor(decision: string, { args, schema }: ShownAsk): Choice[] {
  const value = { name: "value", isJson: true } as const;
  switch (decision) {
    case "approve": {
      const field = {
        ...value,
        label: "Arguments, as JSON",
        initial: textOf(args),
        submit: "Approve as edited",
      };
      return [
        { decision, label: "Approve" },
        { decision, label: "Edit…", field },
      ];
    }
    case "reject": {
      const label = "Why, if you like. The agent reads this, and may repeat it to the customer";
      const field = { name: "note", label, isJson: false, initial: "", submit: "Reject" } as const;
      return [{ decision, label: "Reject…", field }];
    }
    case "reply": {
      const isJson = takesJson(schema);
      const label = isJson ? "Your reply, as JSON" : "Your reply";
      const initial = isJson ? JSON.stringify(blankOf(schema), null, 2) : "";
      return [
        { decision, label: "Reply", field: { ...value, label, isJson, initial, submit: "Reply" } },
      ];
    }
    case "happened": {
      const field = {
        ...value,
        label: "Its result, as JSON",
        initial: "{}",
        submit: "Record the result",
      };
      return [{ decision, label: "It happened…", field }];
    }
    default:
      return [{ decision, label: LABELS[decision] ?? decision }];
  }
}
