// From format 3 on, an approval for a user expires. One that is open at the upgrade gets its day from
// then, since its user may have been told of it long before.

import type { Event } from "../../../run/events.ts";
import { required } from "../../../util/assert.ts";
import { LIMITS } from "../../../util/limits.ts";
import { configName, SNAPSHOT } from "../names.ts";
import type { Store } from "../store.ts";

export function toFormat3(store: Store, now: number): void {
  const open = new Map<string, number>();
  let configVersion = "";
  const queuedVersions = new Map<number, string>();
  for (const event of store.events()) {
    if (event.type === "input.received") queuedVersions.set(event.messageSeq, event.configVersion);
    if (event.type === "turn.started" || event.type === "task.forked") {
      configVersion = versionOf(event, queuedVersions);
    }
    if (event.type === "ask.opened" && event.ask.kind === "approval" && event.ask.for === "user") {
      open.set(event.ask.id, event.seq);
    }
    if ("askId" in event) open.delete(event.askId);
  }
  if (open.size === 0) return;
  if (JSON.parse(store.text(configName(configVersion)) ?? "{}").askTimeoutSeconds) return;
  for (const seq of open.values()) {
    store.amendEvent(seq, (event) => {
      if (event.type === "ask.opened") event.ask.expiresAt = now + LIMITS.userApprovalMs;
    });
  }
  store.texts.delete(SNAPSHOT);
}

/** The config that a turn runs under. A follow-up or a release takes no message, and has the latest input's. */
function versionOf(
  event: Event<"turn.started" | "task.forked">,
  inputs: Map<number, string>,
): string {
  if (event.type === "task.forked") return event.configVersion;
  return required(
    inputs.get(event.takesMessage ?? 0) ?? [...inputs.values()].at(-1),
    "the turn's input",
  );
}
