import type { Fetch } from "../../harness/run-context.ts";
import { signed, signingFor } from "../../harness/signing.ts";
import { closeSession } from "../../harness/tool/mcp-session.ts";
import type { Ref } from "../../run/values.ts";
import { Texts } from "../../util/texts.ts";
import { sessionIn, sessionName } from "../journal/sessions.ts";
import type { Sink } from "./sink.ts";

/** Closes each session that a turn had with an MCP server, however the turn ended. */
export const sessions: Sink<{
  turn: number;
  server: string;
  configVersion: string;
  secrets?: Ref<string>;
}> = {
  // A server drops an idle session by itself in the end, so a few attempts are enough.
  attempts: 3,

  payloadsIn: ({ turns }, journal) =>
    turns.flatMap(({ turn, configVersion, secrets }) =>
      Object.keys(journal.configAt(configVersion).mcp)
        .filter((server) => sessionIn(journal, turn, server))
        .map((server) => ({ turn, server, configVersion, secrets })),
    ),

  async deliver({ turn, server, configVersion, secrets }, { journal, host, signal }) {
    const context = {
      ...journal.context(journal.configAt(configVersion), host.clock.now()),
      sealedSecrets: secrets && journal.values.read(secrets),
    };
    const settings = context.config.mcp[server];
    const session = sessionIn(journal, turn, server);
    if (!settings || !session) return;
    const fetch: Fetch = (url, init) => host.fetch(url, { ...init, signal, redirect: "manual" });
    const signing = signed(await signingFor(settings.headers, context, host));
    await closeSession(
      settings,
      { context, io: { fetch, env: host.env }, signal, signing },
      session,
    ).catch(() => {
      throw new Error(`The session with ${server} could not be closed.`);
    });
    new Texts(host.storage).delete(sessionName(turn, server));
  },
};
