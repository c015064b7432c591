export const count = (amount: number): string => amount.toLocaleString("en");

/** An amount below a dollar keeps three digits that matter, however small it is. */
export function dollars(amount: number): string {
  const digits =
    amount > 0 && amount < 1 ? { minimumSignificantDigits: 2, maximumSignificantDigits: 3 } : {};
  return amount.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 100_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 6_000_000) return `${(ms / 60_000).toFixed(1)} min`;
  if (ms < 172_800_000) return `${(ms / 3_600_000).toFixed(1)} h`;
  return `${(ms / 86_400_000).toFixed(1)} days`;
}

/** How long ago something was, in one rough unit. */
export function age(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}

export const ago = (time: string): string => age(time).replace(/^\d.*/, "$& ago");

export const textOf = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const shortId = (id: string): string => id.slice(0, 8);

export const plural = (amount: number, noun: string): string =>
  `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** A visitor's id is long and random, and its beginning tells them apart well enough. */
export const userName = (id: string): string => id.replace(/^visitor:(\w{4}).*/, "Visitor $1");

/** The beginning of the id that `userName` shows as this name. */
export const idBehind = (name: string): string => name.replace(/^visitor (\w{4})$/i, "visitor:$1");

export const percent = (share: number): string => `${Math.round(share * 1000) / 10}%`;

/** A wait in one rough unit, as a person would say it. */
export function wait(seconds: number): string {
  if (seconds < 60) return plural(Math.round(seconds), "second");
  if (seconds < 3600) return plural(Math.round(seconds / 60), "minute");
  return plural(Math.round(seconds / 360) / 10, "hour");
}
