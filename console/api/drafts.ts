// What somebody has typed and not yet sent. Like the credential, it lives in sessionStorage, so it
// survives a reload and ends with the tab.

import { catching } from "../../src/util/json.ts";

const PREFIX = "troika.draft.";

export const DRAFT_CHANGED = "troika:draft";

/** This copy gives a draft one identity between changes, and holds one that is too large to store. */
const known = new Map<string, unknown>();

export const draftName = (person: string, key: string): string =>
  PREFIX + JSON.stringify([person, key]);

export function readDraft<Draft>(name: string): Draft | undefined {
  if (!known.has(name)) {
    const stored = sessionStorage.getItem(name);
    known.set(name, stored === null ? undefined : JSON.parse(stored));
  }
  return known.get(name) as Draft | undefined;
}

export function writeDraft(name: string, draft: unknown): void {
  known.set(name, draft);
  sessionStorage.removeItem(name);
  if (draft !== undefined) catching(() => sessionStorage.setItem(name, JSON.stringify(draft)));
  dispatchEvent(new CustomEvent(DRAFT_CHANGED, { detail: name }));
}

export function clearDrafts(): void {
  known.clear();
  for (const name of Object.keys(sessionStorage)) {
    if (name.startsWith(PREFIX)) sessionStorage.removeItem(name);
  }
}
