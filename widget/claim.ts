// When a visitor signs in, their open chat goes on as the user's. What the browser keeps moves at once,
// so nothing of it is left for the next visitor. The deployment is then told, for as long as that takes.

import type { ShownMessage } from "../src/api/message.ts";
import type { Client } from "./client.ts";
import { Draft } from "./draft.ts";
import type { Outbox } from "./outbox.ts";
import { isPassing } from "./request.ts";
import type { Saved } from "./storage/saved.ts";

/** On a shared browser, a chat that was left longer ago than this may well be somebody else's. */
const SAME_SITTING_MS = 3_600_000;

export function handOver(visitor: Saved, user: Saved): void {
  if (Date.now() - (visitor.get("activeAt") ?? 0) > SAME_SITTING_MS) return;
  new Draft(user).prepend(new Draft(visitor).take());
  const chat = visitor.take("chat");
  const visitorToken = visitor.get("visitor")?.token;
  const unsent = visitor.unsent.filter((message) => !message.chat || message.chat === chat);
  if (!chat && unsent.length === 0) return;

  if (chat && visitorToken) user.set("claim", { chat, visitorToken });
  if (chat) user.set(`seen ${chat}`, visitor.get(`seen ${chat}`) ?? 0);
  user.set("chat", chat);
  user.set("acts", visitor.take("acts"));
  for (const { id } of unsent) user.set(`unsent ${id}`, visitor.take(`unsent ${id}`));
}

/** Returns false if it must be tried again. A chat that is refused is then found to be gone, like any other. */
export async function finishClaim(client: Client, saved: Saved, outbox: Outbox): Promise<boolean> {
  const claim = saved.get("claim");
  if (!claim) return true;
  const { chat, visitorToken } = claim;
  const claimed = await client.request(`tasks/${chat}/claim`, { body: { visitorToken } });
  if (!claimed.ok && (isPassing(claimed) || claimed.status === 401)) return false;

  if (claimed.ok && saved.unsent.length > 0) {
    // An idempotency key belongs to its sender, so it would not stop the user repeating what the visitor got through.
    const log = await client.request<{ messages: ShownMessage[] }>(`tasks/${chat}/messages`);
    if (!log.ok && isPassing(log)) return false;
    const arrived = log.ok ? log.value.messages.map(({ clientMessageId }) => clientMessageId) : [];
    for (const message of saved.unsent) if (arrived.includes(message.id)) outbox.remove(message);
  }
  saved.set("claim", undefined);
  return true;
}
