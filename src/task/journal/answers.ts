import type { Event } from "../../run/events.ts";

/** Whether the user answers an ask at this event. From then on they are owed a reply, even in a turn that they did not begin. */
export const isAnswerByUser = (event: Event): boolean =>
  (event.type === "ask.answered" && event.author === "user") ||
  (event.message?.role === "user" && Boolean(event.message.answers));
