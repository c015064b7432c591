import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { isComposing } from "../../web/keys.ts";
import { useRedraw } from "../../web/use-redraw.ts";
import type { Session } from "../session.ts";
import { fill } from "../strings.ts";
import { ChatList } from "./chat-list.tsx";
import { Composer } from "./composer.tsx";
import { Conversation } from "./conversation.tsx";
import { IconButton } from "./icons.tsx";

export function Panel({ session }: { session: Session }): VNode {
  const { widget, isKnown } = session;
  const { strings } = session.settings;
  const [wantsList, setWantsList] = useState(false);
  const showsList = wantsList && isKnown;
  const takeover = widget.chat?.task?.takeover;
  const speaker = takeover
    ? fill(strings.withStaff, takeover.name ?? strings.staff)
    : strings.withAgent;
  const unread = showsList ? 0 : widget.history.unread.length;
  const news = unread > 0 ? `, ${fill(strings.unread, unread)}` : "";

  const redraw = useRedraw();
  useEffect(() => {
    if (!showsList && !document.hidden) widget.markSeen();
    document.addEventListener("visibilitychange", redraw);
    return () => document.removeEventListener("visibilitychange", redraw);
  });

  function onDrop(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // A browser would otherwise leave the page, to show the file.
    event.preventDefault();
    if (event.type === "drop") widget.attach([...event.dataTransfer.files]);
  }
  /** Somebody who comes back from the page may have signed in there as another user. */
  function onFocusIn({ currentTarget, relatedTarget }: FocusEvent): void {
    const isFromOutside = !(currentTarget as Node).contains(relatedTarget as Node | null);
    if (isFromOutside && (isKnown || session.problem)) session.refresh();
  }
  function show(chat: string | undefined): void {
    widget.show(chat);
    setWantsList(false);
  }

  return (
    <div
      class="panel"
      role="dialog"
      aria-label={strings.title}
      onKeyDown={(event) => event.key === "Escape" && !isComposing(event) && session.close()}
      onFocusIn={onFocusIn}
      onDragOver={onDrop}
      onDrop={onDrop}
    >
      <header>
        <div class="heading">
          <h2>{showsList ? strings.chats : strings.title}</h2>
          <p role="status">{showsList ? strings.title : speaker}</p>
        </div>
        <IconButton
          icon={showsList ? "back" : "chats"}
          class={news && "marked"}
          label={showsList ? strings.back : strings.chats + news}
          disabled={!isKnown}
          onClick={() => setWantsList(!showsList)}
        />
        <IconButton
          icon="add"
          label={strings.newChat}
          disabled={!isKnown}
          onClick={() => show(undefined)}
        />
        <IconButton icon="close" label={strings.close} onClick={() => session.close()} />
      </header>
      {showsList ? (
        <ChatList key={widget} session={session} onChoose={show} />
      ) : (
        <>
          <Conversation key={widget.chat ?? widget} widget={widget} />
          <Composer session={session} />
        </>
      )}
    </div>
  );
}
