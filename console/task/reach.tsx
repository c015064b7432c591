import type { VNode } from "preact";
import type { Summary } from "../api/shapes.ts";

/** How a task's user is reached, if that is by more than the widget. */
export function Reach({ task: { channel, contact } }: { task: Summary }): VNode | null {
  if (!channel && !contact) return null;
  return (
    <span class="quiet small">
      {channel ? `by ${channel}` : "replies are mailed"}
      {contact && (
        <>
          , <bdi>{contact}</bdi>
        </>
      )}
    </span>
  );
}
