import { getToolName, isToolUIPart, type UIMessage } from "ai";
import type { ReactNode } from "react";

interface Props {
  part: UIMessage["parts"][number];
  onDecide(decision: { id: string; approved: boolean }): void;
}

/** One part of a message: its text, a call that needs the user's approval, or a call's card. */
export function Part({ part, onDecide }: Props): ReactNode {
  if (part.type === "text") return <p>{part.text}</p>;
  if (!isToolUIPart(part)) return null;
  if (part.state === "approval-requested") {
    const { id } = part.approval;
    return (
      <p>
        Allow {getToolName(part)} with <code>{JSON.stringify(part.input)}</code>?{" "}
        <button type="button" onClick={() => onDecide({ id, approved: true })}>
          Yes
        </button>{" "}
        <button type="button" onClick={() => onDecide({ id, approved: false })}>
          No
        </button>
      </p>
    );
  }
  const { card } = (part.output ?? {}) as { card?: unknown };
  return card ? <pre>{JSON.stringify(card, null, 2)}</pre> : null;
}
