import type { ShownEvent } from "../../api/event.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import type { Caller } from "../access.ts";
import { historyOf } from "../chat/history.ts";
import { activeReading } from "../chat/request.ts";
import { copyOf } from "../commands/fork.ts";
import type { JournalReader } from "../journal/reader.ts";
import { present } from "./events.ts";
import { graphAt, stateAt } from "./graphs.ts";
import { messagesOf } from "./messages.ts";
import { promptAt, replay } from "./replay.ts";
import { traceOf } from "./trace.ts";

/** What a request may read of a task. None of them changes it. */
export const QUERIES = {
  events(journal: JournalReader, caller: Caller, { after }: { after: number }) {
    const events: ShownEvent[] = [];
    let bytes = 0;
    for (const event of journal.events(after)) {
      const shown = present(event, caller, journal);
      if (!shown) continue;
      bytes += jsonBytes(shown);
      if (bytes > LIMITS.pageBytes && events.length > 0) return { events, more: true };
      events.push(shown);
    }
    return { events };
  },

  messages: messagesOf,
  historyPage: historyOf,
  activeReading,
  trace: traceOf,
  replay,
  prompt: promptAt,
  graph: graphAt,
  graphState: stateAt,
  copy: copyOf,
};

type EngineQueries = typeof QUERIES;

/** Features add their own. */
export interface Queries extends EngineQueries {}
