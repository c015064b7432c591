import type { Session } from "./session.ts";

/** Gives the page `window.troika`, and tells it when that is ready and when the unread count changes. */
export function offerApi(session: Session): void {
  const troika = {
    open: (): void => void session.open(),
    close: (): void => session.close(),
    send: (text: unknown): Promise<void> => session.send(String(text ?? "")),
    refresh: async (): Promise<void> => void (await session.refresh()),
  };
  Object.assign(window, { troika });

  let told = 0;
  session.subscribe(() => {
    const count = session.widget.unread;
    if (count === told) return;
    told = count;
    dispatchEvent(new CustomEvent("troika:unread", { detail: { count } }));
  });
  dispatchEvent(new CustomEvent("troika:ready"));
}
