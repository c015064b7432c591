// Whether the panel is open belongs to one tab, and outlasts its page loads.

import { catching } from "../../src/util/json.ts";

const KEY = "troika open";

export function wasOpen(): boolean {
  const stored = catching(() => sessionStorage.getItem(KEY));
  return stored.ok && stored.value !== null;
}

export function rememberOpen(isOpen: boolean): void {
  catching(() => (isOpen ? sessionStorage.setItem(KEY, "") : sessionStorage.removeItem(KEY)));
}
