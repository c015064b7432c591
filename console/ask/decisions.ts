import type { ShownAsk } from "../api/shapes.ts";
import { textOf } from "../format.ts";
import { blankOf, takesJson } from "../ui/json-input.ts";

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
};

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
      const label = "A note for the model, if you like";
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
