import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useRedraw } from "../../web/use-redraw.ts";
import type { Session } from "../session.ts";
import { fill } from "../strings.ts";
import type { Widget } from "../widget.ts";
import { ChatList } from "./chat-list.tsx";
import { Composer } from "./composer.tsx";
import { Conversation } from "./conversation.tsx";
import { Icon, IconButton } from "./icons.tsx";

export function App({ session }: { session: Session }): VNode {
  const { widget } = session;
  const { isOpen, unread, settings } = widget;
  const { strings } = settings;
  const launcher = useRef<HTMLButtonElement>(null);
  session.onChange = useRedraw();

  // The launcher is hidden behind the panel on a phone, so it can take the focus only afterwards.
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (wasOpen.current && !isOpen) launcher.current?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);

  const news = !isOpen && unread > 0 ? fill(strings.unread, unread) : "";
  return (
    <>
      {isOpen && <Panel key={widget} session={session} />}
      <button
        type="button"
        class="launcher"
        ref={launcher}
        aria-expanded={isOpen}
        aria-label={[strings.open, news].filter(Boolean).join(", ")}
        onClick={() => (isOpen ? session.close() : session.open())}
      >
        <Icon name={isOpen ? "down" : "chat"} />
        {news && <b class="badge">{unread}</b>}
      </button>
      <span class="unseen" role="status">
        {news}
      </span>
    </>
  );
}

function Panel({ session }: { session: Session }): VNode {
  const { widget } = session;
  const { strings } = widget.settings;
  const [showsList, setShowsList] = useState(false);
  const takeover = widget.chat?.task?.takeover;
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
    if (!(currentTarget as Node).contains(relatedTarget as Node | null) && !widget.isSignedOut)
      session.refresh();
  }
  function show(task: Parameters<Widget["show"]>[0]): void {
    widget.show(task);
    setShowsList(false);
  }

  return (
    <div
      class="panel"
      role="dialog"
      aria-label={strings.title}
      onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && session.close()}
      onFocusIn={onFocusIn}
      onDragOver={onDrop}
      onDrop={onDrop}
    >
      <header>
        <div class="heading">
          <h2>{showsList ? strings.chats : strings.title}</h2>
          <p role="status">
            {takeover ? fill(strings.withStaff, takeover.name ?? strings.staff) : strings.withAgent}
          </p>
        </div>
        <IconButton
          icon={showsList ? "back" : "chats"}
          label={showsList ? strings.back : strings.chats}
          onClick={() => setShowsList(!showsList)}
        />
        <IconButton icon="add" label={strings.newChat} onClick={() => show(undefined)} />
        <IconButton icon="close" label={strings.close} onClick={() => session.close()} />
      </header>
      {showsList ? (
        <ChatList widget={widget} onChoose={show} />
      ) : (
        <>
          <Conversation key={widget.chat?.id} widget={widget} />
          <Composer widget={widget} onRetry={() => session.open()} />
        </>
      )}
    </div>
  );
}
