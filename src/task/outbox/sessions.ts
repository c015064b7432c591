import { closeSession } from "../../harness/tool/mcp-session.ts";
import type { Fetch } from "../../harness/view.ts";
import { sessionName, sessionsOf } from "../sessions.ts";
import type { Courier } from "./courier.ts";

/** Closes each session that a turn had with an MCP server, however the turn ended. */
export const sessions: Courier<{ turn: number; server: string; configVersion: string }> = {
  // A server drops an idle session by itself in the end, so this does not insist.
  attempts: 3,

  parcelsIn: ({ turns }, journal) =>
    turns.flatMap(({ turn, configVersion }) =>
      Object.keys(journal.configAt(configVersion).mcp)
        .filter((server) => sessionsOf(journal.store, turn).get(server))
        .map((server) => ({ turn, server, configVersion })),
    ),

  async deliver({ turn, server, configVersion }, { journal, signal }) {
    const { store, host } = journal;
    const view = journal.context(journal.configAt(configVersion), host.clock.now());
    const settings = view.config.mcp[server];
    const session = sessionsOf(store, turn).get(server);
    if (!settings || !session) return;
    const fetch: Fetch = (url, init) => host.fetch(url, { ...init, signal, redirect: "manual" });
    await closeSession(settings, { view, io: { fetch, env: host.env }, signal }, session).catch(
      () => {
        throw new Error(`The session with ${server} could not be closed.`);
      },
    );
    store.deleteText(sessionName(turn, server));
  },
};
