// The credential lives in sessionStorage, so it ends with the tab.

const NAME = "troika.credential";

export const SESSION_CHANGED = "troika:session";

export const credential = (): string | null => sessionStorage.getItem(NAME);

export function signIn(key: string): void {
  sessionStorage.setItem(NAME, key);
  dispatchEvent(new Event(SESSION_CHANGED));
}

/** `why` is shown on the sign-in page. */
export function signOut(why?: string): void {
  sessionStorage.removeItem(NAME);
  dispatchEvent(new CustomEvent(SESSION_CHANGED, { detail: why }));
}

/** Signs in from `#key=…`, and takes the key out of the address. */
export function takeKeyFromAddress(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  history.replaceState(null, "", location.pathname);
  signIn(key);
}
