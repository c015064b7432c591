// The credential lives in sessionStorage, so it ends with the tab.

import { clearDrafts } from "./drafts.ts";

const NAME = "troika.credential";
const PLACE = "troika.place";

export const SESSION_CHANGED = "troika:session";

export const credential = (): string | null => sessionStorage.getItem(NAME);

export function signIn(key: string): void {
  sessionStorage.setItem(NAME, key);
  dispatchEvent(new Event(SESSION_CHANGED));
}

/** Drops a credential that is of no use, and shows `why`. Drafts stay, for when their writer is back. */
export function dropCredential(why?: string): void {
  sessionStorage.removeItem(NAME);
  dispatchEvent(new CustomEvent(SESSION_CHANGED, { detail: why }));
}

export function signOut(): void {
  clearDrafts();
  dropCredential();
}

/** The key in what somebody has pasted, which may be a whole sign-in link. */
export const keyIn = (pasted: string): string =>
  new URLSearchParams(URL.parse(pasted.trim())?.hash.slice(1)).get("key") ?? pasted.trim();

/** A single sign-on comes back to the console's front, so this notes the page to go on from. */
export const keepPlace = (): void => sessionStorage.setItem(PLACE, location.hash);

/** Signs in from `#key=…`, and takes the key out of the address. */
export function takeKeyFromAddress(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  history.replaceState(null, "", location.pathname + (sessionStorage.getItem(PLACE) ?? ""));
  sessionStorage.removeItem(PLACE);
  signIn(key);
}
