import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { download, type Result, send, userPath } from "../api/client.ts";
import { plural, shortId } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import { link } from "../shell/route.ts";
import { Confirm } from "../ui/confirm.tsx";
import { saveFile } from "../ui/save-file.ts";
import { Problem } from "../ui/states.tsx";
import { erase } from "./erase.ts";

const EFFECTS = {
  Block: "Every request of theirs is refused until you unblock them.",
  Unblock: "Their requests are taken again.",
  Revoke: "Every token that they have so far ends. They can be given a new one.",
  Erase:
    "Their conversations, files, ratings and memory are deleted for good, and their tokens end.",
};
type Verb = keyof typeof EFFECTS;

/** The dialog links to this many of the conversations that an erasure has left. */
const LINKS_SHOWN = 10;

async function saveExport(id: string): Promise<Result<unknown>> {
  const result = await download(`${userPath(id)}/export`);
  if (result.ok) saveFile(`${id}.jsonl`, result.value);
  return result;
}

interface Props {
  id: string;
  /** The addresses from which a visitor wrote. Each is blocked as if it were a user's id. */
  contacts: string[];
  isBlocked: boolean;
  /** Nothing is stored under this id, so there is nothing to export or erase. */
  isUnknown: boolean;
  onChanged(): void;
}

export function UserActions({ id, contacts, isBlocked, isUnknown, onChanged }: Props): VNode {
  const [hasContactsToo, setHasContactsToo] = useState(true);
  const [asked, setAsked] = useState<Verb>();
  const offersContacts = contacts.length > 0 && (asked === "Block" || asked === "Unblock");
  const [outcome, setOutcome] = useState("");
  const [unsettled, setUnsettled] = useState<string[]>([]);
  const exporting = useAction();

  async function eraseAll(): Promise<Result<unknown>> {
    const result = await erase(id);
    const left = result.ok ? result.value.unsettled : [];
    setUnsettled(left);
    if (left.length === 0) return result;
    return {
      ok: false,
      message: `A write is unsettled, or is being undone, in ${plural(left.length, "conversation")}. Settle it, and erase again.`,
    };
  }
  async function restrict(verb: Verb): Promise<Result<unknown>> {
    const ids = offersContacts && hasContactsToo ? [id, ...contacts] : [id];
    const results = await Promise.all(
      ids.map((each) => send("POST", `${userPath(each)}/${verb.toLowerCase()}`)),
    );
    return results.find(({ ok }) => !ok) ?? { ok: true, value: undefined };
  }
  async function perform(verb: Verb): Promise<Result<unknown>> {
    const result = await (verb === "Erase" ? eraseAll() : restrict(verb));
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
      {!isUnknown && (
        <>
          <button
            type="button"
            disabled={exporting.isBusy}
            onClick={() => exporting.run(() => saveExport(id))}
          >
            Export
          </button>
          {button("Erase")}
        </>
      )}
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
          {isUnknown && asked !== "Erase" && (
            <p class="warning">Nothing is known of this id, so check that it is exactly right.</p>
          )}
          {offersContacts && (
            <label class="line">
              <input
                type="checkbox"
                checked={hasContactsToo}
                onChange={() => setHasContactsToo(!hasContactsToo)}
              />
              <span>
                {asked} <bdi>{contacts.join(", ")}</bdi> too, so that it holds for new threads
              </span>
            </label>
          )}
          {asked === "Erase" && unsettled.length > 0 && (
            <p class="line">
              Still stored:
              {unsettled.slice(0, LINKS_SHOWN).map((taskId) => (
                <a key={taskId} href={link("tasks", taskId)}>
                  {shortId(taskId)}
                </a>
              ))}
            </p>
          )}
        </Confirm>
      )}
    </div>
  );
}
