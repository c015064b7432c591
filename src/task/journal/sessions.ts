import type { Session, Sessions } from "../../harness/tool/mcp-session.ts";
import type { Store } from "./store.ts";

/**
 * MCP sessions are stored outside the journal, so no view shows their ids and no fork shares them.
 */
export const sessionName = (turn: number, server: string): string => `session ${turn} ${server}`;

export function sessionIn(
  store: Pick<Store, "text">,
  turn: number,
  server: string,
): Session | undefined {
  const text = store.text(sessionName(turn, server));
  return text === undefined ? undefined : JSON.parse(text);
}

export const sessionsOf = (store: Store, turn: number): Sessions => ({
  get: (server) => sessionIn(store, turn, server),
  set: (server, session) =>
    store.storage.transaction(() =>
      store.texts.replace(sessionName(turn, server), JSON.stringify(session)),
    ),
});
