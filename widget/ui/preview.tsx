import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Reply } from "../news.ts";
import type { Session } from "../session.ts";
import { IconButton } from "./icons.tsx";
import { plainTextOf } from "./markdown.tsx";
import { speakerOf } from "./words.ts";

/** A user may sign out while their reply is on show, and the page may not say so. */
const RECHECK_MS = 15_000;

/** A new reply, beside the closed launcher. */
export function Preview({ reply, session }: { reply: Reply; session: Session }): VNode {
  const { widget, settings } = session;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || session.refresh(), RECHECK_MS);
    return () => clearInterval(timer);
  }, []);

  function open(): void {
    if (reply.chat !== widget.chat?.id) widget.show(reply.chat);
    session.open();
  }
  return (
    <div class="preview">
      <button type="button" onClick={open}>
        <bdi class="meta">{speakerOf(reply, settings)}</bdi>
        <bdi class="gist">{plainTextOf(reply.text) || settings.strings.file}</bdi>
      </button>
      <IconButton
        icon="close"
        label={settings.strings.dismiss}
        onClick={() => widget.news.dismiss()}
      />
    </div>
  );
}
