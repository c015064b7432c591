import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { FilePicker } from "../../web/file-picker.tsx";
import { isSendKey } from "../../web/keys.ts";
import type { Session } from "../session.ts";
import { fill } from "../strings.ts";
import { Icon, IconButton } from "./icons.tsx";
import { ProblemView } from "./problem.tsx";
import { SavedFileView } from "./saved-file.tsx";

export function Composer({ session }: { session: Session }): VNode {
  const { widget, problem } = session;
  const { draft, chat } = widget;
  const { strings } = session.settings;
  const box = useRef<HTMLTextAreaElement>(null);
  // A plain effect runs after the panel is painted, so a quick key would go to the launcher.
  useLayoutEffect(() => {
    if (!session.isRestored) box.current?.focus();
  }, [session.isRestored]);

  function send(): void {
    session.send();
    box.current?.focus();
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (!isSendKey(event)) return;
    event.preventDefault();
    send();
  }
  function onPaste({ clipboardData }: ClipboardEvent): void {
    // Office programs put a picture of the copied text beside it.
    if (clipboardData?.types.includes("text/rtf")) return;
    widget.attach([...(clipboardData?.files ?? [])]);
  }

  return (
    <footer>
      {problem && <ProblemView problem={problem} session={session} />}
      <div class="box">
        {draft.files.length > 0 && (
          <div class="attached">
            {draft.files.map((file) => (
              <div key={file.id}>
                <SavedFileView file={file} />
                <IconButton
                  icon="close"
                  label={fill(strings.remove, file.name)}
                  onClick={() => draft.detach(file)}
                />
              </div>
            ))}
          </div>
        )}
        <textarea
          ref={box}
          rows={1}
          dir="auto"
          aria-label={strings.message}
          placeholder={strings.placeholder}
          value={draft.text}
          onInput={({ currentTarget }) => {
            draft.text = currentTarget.value;
          }}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        {widget.takesFiles && (
          <FilePicker
            class="icon"
            label={strings.attach}
            onPick={(picked) => widget.attach(picked)}
          >
            <Icon name="attach" />
          </FilePicker>
        )}
        {/* Stop has a place of its own, so that a double click on Send cannot land on it. */}
        {chat?.isWorking && (
          <IconButton
            icon="stop"
            class="stop"
            label={strings.stop}
            onClick={() => widget.act("stop")}
          />
        )}
        <IconButton
          icon="send"
          class="send"
          label={strings.send}
          disabled={draft.isEmpty}
          onClick={send}
        />
      </div>
    </footer>
  );
}
