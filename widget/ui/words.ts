// Names, times and speakers, as a customer should read them.

import type { ShownMessage } from "../../src/api/message.ts";
import { catching } from "../../src/util/json.ts";
import type { Settings } from "../settings.ts";

/** Makes "Order ID" of `order_id` or `orderId`, unless the page has a word of its own. */
export function labelOf(name: string, { labels = {} }: Settings): string {
  if (Object.hasOwn(labels, name)) return String(labels[name]);
  return name
    .replace(/([a-z\d])([A-Z])(?=[a-z])/g, (_, end, next) => `${end} ${next.toLowerCase()}`)
    .replace(/_+/g, " ")
    .replace(/\bid(?=s?\b)/g, "ID")
    .trim()
    .replace(/^./, (first) => first.toUpperCase());
}

export function speakerOf(
  { author, name }: Pick<ShownMessage, "author" | "name">,
  { strings }: Settings,
): string {
  return { user: strings.you, agent: strings.assistant, staff: name ?? strings.staff }[author];
}

const TIME = { hour: "numeric", minute: "2-digit" } as const;
const DAY = { month: "short", day: "numeric" } as const;
const FORMATS = {
  today: TIME,
  thisYear: { ...DAY, ...TIME },
  earlier: { ...DAY, year: "numeric" },
} as const;

/** A format is slow to make, and a chat is drawn many times a second while a reply streams. */
const made: Partial<Record<keyof typeof FORMATS, Intl.DateTimeFormat>> = {};

export function timeInWords(at: string, { language }: Settings): string {
  const date = new Date(at);
  const age = ageOf(date);
  // A page's `lang` may be no valid tag.
  const isValid = (): boolean => catching(() => new Intl.Locale(language)).ok;
  made[age] ??= new Intl.DateTimeFormat(isValid() ? language : undefined, FORMATS[age]);
  return made[age].format(date);
}

function ageOf(date: Date): keyof typeof FORMATS {
  const now = new Date();
  if (date.toDateString() === now.toDateString()) return "today";
  return date.getFullYear() === now.getFullYear() ? "thisYear" : "earlier";
}
