// Each message on a channel was kept once. All that its user should see reached their thread in order, or staff were told.
// A help desk agrees on who has the conversation, and an automatic responder comes to a stop.

import { PER_DAY } from "../channels.ts";
import type { Conversation } from "../conversation.ts";
import { BARRED, DESK_REPLY, RELEASE_NOTE, STAFF_NOTE } from "../marks.ts";
import type { Simulation } from "../simulation.ts";
import { DAY } from "../time.ts";

export function* channelsCarryAll(sim: Simulation) {
  const { post, acknowledged } = sim.channels;
  for (const task of sim.record.stored.filter(({ channel }) => channel)) {
    const { conversation, contact } = task.customer;
    for (const { mark } of acknowledged.filter(({ sender }) => sender === task.customer)) {
      const copies = task.usersMessages.filter(({ message }) =>
        message.content.includes(`${mark} `),
      );
      if (copies.length !== 1)
        yield [
          copies.length ? "a message was kept twice" : "a message was lost",
          `${mark} in ${task.id}`,
        ];
    }
    const received = conversation?.shown ?? post.sentTo(contact).map(({ text }) => text);
    yield* checkThread(task, received);
    if (conversation) yield* checkDesk(task);
    const automatic = post.sentTo(contact).filter(({ headers }) => headers["Auto-Submitted"]);
    const days = new Set(task.events.map(({ at }) => Math.floor(Date.parse(at) / DAY)));
    if (new Set(automatic.map(({ replyTo }) => replyTo)).size > PER_DAY * days.size)
      yield ["an address got more than perDay", task.id];
  }
}

function* checkThread(task: Conversation, received: string[]) {
  for (const secret of [STAFF_NOTE, RELEASE_NOTE, DESK_REPLY, BARRED])
    if (received.some((text) => text.includes(secret)))
      yield [`a thread was sent "${secret}"`, task.id];
  const undelivered = task.eventsOf("message.undelivered").filter(({ isFinal }) => isFinal);
  let reached = 0;
  for (const { seq, message } of task.eventsOf("message.added")) {
    const isOwed = message.role === "assistant" && !message.note && message.content !== DESK_REPLY;
    if (!isOwed || undelivered.some(({ of }) => of === seq)) continue;
    reached =
      1 +
      received.findIndex((text, at) => at >= reached && text.startsWith(message.content.trim()));
    if (reached === 0)
      return yield [
        "a reply is missing from its thread, or out of order",
        `${message.id} in ${task.id}`,
      ];
  }
}

function* checkDesk(task: Conversation) {
  const { status } = task.customer.conversation;
  if ((status === "open") !== task.isTakenOver)
    yield [`Troika disagrees with a desk's status ${status}`, task.id];
}
