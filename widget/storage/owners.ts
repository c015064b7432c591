// Each customer has storage of their own. The first release kept one record for the visitor, and one
// for whichever user was last here, and those are read once.

import type { Attachment } from "../../web/attach.ts";
import type { Settings } from "../settings.ts";
import { saveFile } from "./database.ts";
import { readStored, Saved, storedKeys, writeStored } from "./saved.ts";

interface EarlierRecord {
  user?: string;
  visitorToken?: string;
  chat?: string;
  seen?: number;
  draft?: string;
  unsent?: { once: string; chat?: string; text: string; files: Attachment[] }[];
  isMoved?: true;
}

const prefixOf = ({ base, agent }: Settings): string => `troika ${base} ${agent} `;

export const hasAnybodyBeenHere = (settings: Settings): boolean =>
  storedKeys().some((key) => key.startsWith(prefixOf(settings)));

/** The storage of a user or, with none, of the browser's visitor. */
export function savedFor(settings: Settings, user?: string): Saved {
  const prefix = prefixOf(settings);
  // An id is quoted, so that no user's prefix is the beginning of another's.
  const saved = new Saved(`${prefix}${user === undefined ? "visitor" : JSON.stringify(user)} `);
  const earlierKey = prefix + (user === undefined ? "visitor" : "user");
  const earlier = readStored<EarlierRecord>(earlierKey);
  if (earlier && !earlier.isMoved && (user === undefined || earlier.user === user)) {
    // The token stays there too, for a tab that still runs the earlier widget.
    writeStored(earlierKey, { ...earlier, draft: undefined, unsent: undefined, isMoved: true });
    move(earlier, saved);
  }
  return saved;
}

function move(earlier: EarlierRecord, saved: Saved): void {
  const { visitorToken, chat, seen = 0, draft, unsent = [] } = earlier;
  if (saved.hasChats) return;
  if (visitorToken) saved.set("visitor", { token: visitorToken });
  if (chat) saved.set(`seen ${chat}`, seen);
  saved.set("chat", chat);
  saved.set("draft", draft);
  for (const [index, { once: id, chat, text, files }] of unsent.entries()) {
    const savedFiles = files.map((content) => saveFile(content).file);
    // It may have been tried already, so its request must stay as it was, with no extras.
    saved.set(`unsent ${id}`, { id, writtenAt: index, chat, text, files: savedFiles, extras: {} });
  }
}
