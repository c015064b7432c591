// Tells staff of what waits for them, on whichever page they are, and when the tab is hidden too.

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useRedraw } from "../../web/use-redraw.ts";
import { send } from "../api/client.ts";
import type { Summary } from "../api/shapes.ts";
import { userName } from "../format.ts";
import { go, link } from "../shell/route.ts";

type Inbox = { tasks: Summary[]; waiting: number };

const POLL_MS = 4000;

/** Phones' browsers have the class, but only a service worker may use it. */
const canNotify = (): boolean => "Notification" in window && matchMedia("(hover: hover)").matches;

/** How many conversations need staff now. It sends a notification for each one that is new. */
export function useWaiting(): number {
  const [waiting, setWaiting] = useState(0);
  useEffect(() => {
    const aborter = new AbortController();
    let known: Inbox | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function poll(): Promise<void> {
      const inbox = await send<Inbox>("GET", "/v1/inbox?limit=30", { signal: aborter.signal });
      if (aborter.signal.aborted) return;
      timer = setTimeout(poll, POLL_MS);
      if (!inbox.ok) return;
      if (known) notifyOfNews(known, inbox.value);
      known = inbox.value;
      setWaiting(known.waiting);
    }
    poll();
    return () => {
      aborter.abort();
      clearTimeout(timer);
    };
  }, []);
  return waiting;
}

function notifyOfNews(before: Inbox, now: Inbox): void {
  if (!canNotify() || Notification.permission !== "granted" || document.hasFocus()) return;
  // Newcomers stand last, so in a long inbox only the count tells of them.
  const isWhole = before.waiting <= before.tasks.length;
  const keyOf = ({ id, waitingSince }: Summary): string => `${id} ${waitingSince}`;
  const known = new Set(before.tasks.map(keyOf));
  const task = now.tasks.findLast(
    (each) => isWhole && each.waitingSince && !known.has(keyOf(each)),
  );
  if (!task && now.waiting <= before.waiting) return;

  const title = task ? `${userName(task.user)} waits for staff` : `${now.waiting} wait for staff`;
  // The tag keeps several tabs from each showing the same news.
  const notification = new Notification(title, { tag: task ? keyOf(task) : title });
  notification.addEventListener("click", () => {
    focus();
    go(link("inbox", task?.id));
  });
}

/** A browser asks for its user's consent only after a click. */
export function NotifyButton(): VNode | null {
  const redraw = useRedraw();
  if (!canNotify() || Notification.permission !== "default") return null;
  return (
    <button type="button" class="link small" onClick={() => Notification.requestPermission(redraw)}>
      Notify me
    </button>
  );
}
