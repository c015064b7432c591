import type { Conversation } from "../conversation.ts";
import { DESK_REPLY, STAFF_NOTE, YES } from "../marks.ts";
import type { Move } from "./move.ts";

const atDesk = (task: Conversation) => task.channel === "desk";
const isOpen = (task: Conversation) => atDesk(task) && task.customer.conversation.status === "open";
const setTo = (status: string) => (_sim, task: Conversation) =>
  task.customer.conversation.set(status);

export const CHANNEL_MOVES: Move[] = [
  {
    name: "reply at the desk",
    weight: 3,
    on: atDesk,
    make: (_sim, task) => task.customer.conversation.reply(DESK_REPLY),
  },
  {
    name: "note at the desk",
    weight: 1,
    on: atDesk,
    make: (_sim, task) => task.customer.conversation.reply(STAFF_NOTE, { private: true }),
  },
  { name: "open at the desk", weight: 2, on: atDesk, make: setTo("open") },
  { name: "hand back at the desk", weight: 10, on: isOpen, make: setTo("pending") },
  { name: "resolve at the desk", weight: 2, on: atDesk, make: setTo("resolved") },
  {
    name: "a stranger says yes by mail",
    weight: 3,
    on: (task) => task.channel === "mail",
    make: (sim, task) => sim.channels.meddle(task.customer, YES),
  },
];
