import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Session } from "../session.ts";
import { fill } from "../strings.ts";
import { Icon } from "./icons.tsx";

export function Launcher({ session }: { session: Session }): VNode {
  const { isOpen } = session;
  const { strings } = session.settings;
  const { unread } = session.widget;
  const button = useRef<HTMLButtonElement>(null);

  // The launcher is hidden behind the panel on a phone, so it can take the focus only afterwards.
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (wasOpen.current && !isOpen) button.current?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);

  const news = !isOpen && unread > 0 ? fill(strings.unread, unread) : "";
  return (
    <>
      <button
        type="button"
        class="launcher"
        ref={button}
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
