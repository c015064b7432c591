import { createTwoFilesPatch } from "diff";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type Result, send } from "../api/client.ts";
import type { AgentCard } from "../api/shapes.ts";
import { Backtest } from "../backtest/backtest.tsx";
import { plural } from "../format.ts";
import { Confirm } from "../ui/confirm.tsx";
import { Diff } from "./diff.tsx";
import type { Draft } from "./draft.ts";
import { check } from "./use-findings.ts";

/** A draft that has no issues, and the agents and graphs that saving it would remove. */
export type Reviewed = Draft & { removed: string[] };

/** A diff costs the square of its size, so past this many changed lines there is none. */
const MOST_CHANGED_LINES = 3000;

export async function review(draft: Draft): Promise<Result<Reviewed>> {
  const [checked, live] = await Promise.all([
    check(draft.yaml),
    send<{ agents: AgentCard[] }>("GET", "/v1/agents"),
  ]);
  if (!checked.ok) return checked;
  if (!live.ok) return live;
  const [issue] = checked.value.issues;
  if (issue) return { ok: false, message: `Line ${issue.line}: ${issue.message}` };
  const names = live.value.agents.map(({ name }) => name);
  const removed = names.filter((name) => !checked.value.agents.includes(name));
  return { ok: true, value: { ...draft, removed } };
}

interface Props {
  reviewed: Reviewed;
  onSave(): Promise<Result<unknown>>;
  onClose(): void;
}

export function Review({ reviewed, onSave, onClose }: Props): VNode {
  const { base, yaml, removed } = reviewed;
  const patch = useMemo(() => {
    const options = { maxEditLength: MOST_CHANGED_LINES };
    return createTwoFilesPatch("old", "new", base.yaml, yaml, undefined, undefined, options);
  }, [reviewed]);
  return (
    <Confirm
      title="Save these changes?"
      verb={
        removed.length > 0 ? `Save, and remove ${plural(removed.length, "agent")}` : "Save them"
      }
      onConfirm={onSave}
      onClose={onClose}
    >
      {removed.length > 0 && (
        <p class="warning">
          This removes <b>{removed.join(", ")}</b>. Their chats will take no more messages.
        </p>
      )}
      <Diff patch={patch ?? `Over ${MOST_CHANGED_LINES} lines differ.`} />
      <Backtest yaml={yaml} />
    </Confirm>
  );
}
