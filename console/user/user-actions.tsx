import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { download, type Result, send, userPath } from "../api/client.ts";
import { plural } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import { Confirm } from "../ui/confirm.tsx";
import { Problem } from "../ui/states.tsx";

const EFFECTS = {
  Block: "Every request of theirs is refused until you unblock them.",
  Unblock: "Their requests are taken again.",
  Revoke: "Every token that they have so far ends. They can be given a new one.",
  Erase:
    "Their conversations, files, ratings and memory are deleted for good, and their tokens end.",
};
type Verb = keyof typeof EFFECTS;

async function erase(id: string): Promise<Result<unknown>> {
  const result = await send<{ unsettled: string[]; more: boolean }>("DELETE", userPath(id));
  if (!result.ok) return result;
  const { unsettled, more } = result.value;
  if (unsettled.length === 0) return more ? erase(id) : result;
  return {
    ok: false,
    message: `A write is unsettled in ${plural(unsettled.length, "conversation")}. Settle it, and erase again.`,
  };
}

async function saveExport(id: string): Promise<Result<unknown>> {
  const result = await download(`${userPath(id)}/export`);
  if (!result.ok) return result;
  const href = URL.createObjectURL(result.value);
  Object.assign(document.createElement("a"), { href, download: `${id}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return result;
}

export function UserActions({
  id,
  isBlocked,
  onChanged,
}: {
  id: string;
  isBlocked: boolean;
  onChanged(): void;
}): VNode {
  const [asked, setAsked] = useState<Verb>();
  const [outcome, setOutcome] = useState("");
  const exporting = useAction();

  async function perform(verb: Verb): Promise<Result<unknown>> {
    const result = await (verb === "Erase"
      ? erase(id)
      : send("POST", `${userPath(id)}/${verb.toLowerCase()}`));
    setOutcome(result.ok ? `${verb.replace(/e?$/, "ed")}.` : "");
    onChanged();
    return result;
  }
  const button = (verb: Verb): VNode => (
    <button
      type="button"
      class={verb === "Erase" ? "danger" : undefined}
      onClick={() => setAsked(verb)}
    >
      {verb}…
    </button>
  );

  return (
    <div class="line">
      {button(isBlocked ? "Unblock" : "Block")}
      {button("Revoke")}
      <button
        type="button"
        disabled={exporting.isBusy}
        onClick={() => exporting.run(() => saveExport(id))}
      >
        Export
      </button>
      {button("Erase")}
      <span class="quiet" role="status">
        {outcome}
      </span>
      <Problem message={exporting.error} />
      {asked && (
        <Confirm
          title={`${asked} ${id}?`}
          verb={asked}
          onConfirm={() => perform(asked)}
          onClose={() => setAsked(undefined)}
        >
          <p>{EFFECTS[asked]}</p>
        </Confirm>
      )}
    </div>
  );
}
