import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { blobOf } from "../../web/attach.ts";
import { FilePicker } from "../../web/file-picker.tsx";
import { FileView } from "../../web/file-view.tsx";
import { isSendKey } from "../../web/keys.ts";
import { fill } from "../strings.ts";
import type { Widget } from "../widget.ts";
import { Icon, IconButton } from "./icons.tsx";

export function Composer({ widget, onRetry }: { widget: Widget; onRetry(): void }): VNode {
  const { files, problem, saved, chat } = widget;
  const { strings } = widget.settings;
  const { draft = "" } = saved.value;
  const box = useRef<HTMLTextAreaElement>(null);
  const isEmpty = !draft.trim() && files.length === 0;
  // A plain effect runs after the panel is painted, so a quick key would go to the launcher.
  useLayoutEffect(() => box.current?.focus(), []);

  function send(): void {
    widget.send();
    box.current?.focus();
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (!isSendKey(event)) return;
    event.preventDefault();
    send();
  }

  return (
    <footer>
      {problem && (
        <p class="problem" role="alert">
          {strings[problem]}{" "}
          {problem === "unreachable" && (
            <button type="button" onClick={onRetry}>
              {strings.retry}
            </button>
          )}
        </p>
      )}
      <div class="box">
        {files.length > 0 && (
          <div class="attached">
            {files.map((file) => (
              <div key={file}>
                <FileView name={file.name} type={file.type} load={async () => blobOf(file)} />
                <IconButton
                  icon="close"
                  label={fill(strings.remove, file.name)}
                  onClick={() => widget.detach(file)}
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
          value={draft}
          readOnly={widget.isSignedOut}
          onInput={(event) => saved.set({ draft: event.currentTarget.value })}
          onKeyDown={onKeyDown}
          onPaste={(event) => widget.attach([...(event.clipboardData?.files ?? [])])}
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
            onClick={() => widget.post("stop")}
          />
        )}
        <IconButton
          icon="send"
          class="send"
          label={strings.send}
          disabled={isEmpty}
          onClick={send}
        />
      </div>
    </footer>
  );
}
