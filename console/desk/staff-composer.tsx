import type { VNode } from "preact";
import type { Attachment } from "../../web/attach.ts";
import type { Result } from "../api/client.ts";
import type { Json, Summary } from "../api/shapes.ts";
import { Composer } from "../chat/composer.tsx";
import { userName } from "../format.ts";
import { useDraft } from "../hooks/use-draft.ts";
import type { LiveTask } from "../hooks/use-task.ts";
import { takeOver } from "./takeover.tsx";

const MODES = { reply: "Reply", note: "Note" };

/** Replies and notes have a draft each, so that a note is never sent to the user by a slip. */
export function StaffComposer({ task, live }: { task: Summary; live: LiveTask }): VNode {
  const [mode = "reply", setMode] = useDraft(`mode/${task.id}`);
  const isNote = mode === "note";
  const aside = task.asks.some((ask) => !ask.handOff) ? "leaving the ask open" : "as staff";

  async function onSend(text: Json, once: string, files?: Attachment[]): Promise<Result<unknown>> {
    const taken =
      !isNote && task.asks.some((ask) => ask.handOff) ? await takeOver(live) : undefined;
    if (taken && !taken.ok) return taken;
    return live.post("replies", { body: { text, files, note: isNote }, once });
  }

  return (
    <div class="staff-composer" data-mode={mode}>
      <div class="tabs">
        {Object.entries(MODES).map(([name, title]) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === mode}
            onClick={() => setMode(name)}
          >
            {title}
          </button>
        ))}
      </div>
      <Composer
        key={mode}
        draftKey={`${mode}/${task.id}`}
        label={isNote ? "Note for staff" : "Message to the user"}
        placeholder={
          isNote ? "Only staff will see this" : `Write to ${userName(task.user)}, ${aside}`
        }
        verb={isNote ? "Add note" : "Send"}
        takesFiles
        onSend={onSend}
      />
    </div>
  );
}
