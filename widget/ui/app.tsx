import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useRedraw } from "../../web/use-redraw.ts";
import { loadParser } from "../markdown/load.ts";
import type { Session } from "../session.ts";
import { Launcher } from "./launcher.tsx";
import { Panel } from "./panel.tsx";
import { Preview } from "./preview.tsx";

export function App({ session }: { session: Session }): VNode {
  const { isOpen, widget, settings } = session;
  const reply = isOpen ? undefined : widget.news.preview;
  const redraw = useRedraw();
  useLayoutEffect(() => session.subscribe(redraw), []);

  const showsText = isOpen || reply !== undefined;
  useLayoutEffect(() => {
    if (showsText) loadParser(settings.base).then(redraw);
  }, [showsText]);

  return (
    <>
      {isOpen && <Panel session={session} />}
      {reply && <Preview reply={reply} session={session} />}
      <Launcher session={session} />
    </>
  );
}
