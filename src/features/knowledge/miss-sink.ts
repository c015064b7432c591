import type { EndedTurn } from "../../task/journal/journal.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { eventsOf, isRealWork, type Sink } from "../../task/outbox/sink.ts";
import { isObject } from "../../util/json.ts";
import { clip } from "../../util/text.ts";
import type { Miss } from "./misses.ts";
import { missesIn } from "./misses.ts";
import { isRewording } from "./topics.ts";

const QUERY_BYTES = 500;
const MISSES_PER_TURN = 10;

export const missSink: Sink<EndedTurn> = {
  payloadsIn: ({ turns }, journal) =>
    turns.filter(
      (turn) =>
        isRealWork(journal) && hasSearched(turn, journal) && missesOfTurn(turn, journal).length > 0,
    ),
  deliver: (turn, { journal, host }) => missesIn(host.tenant()).add(missesOfTurn(turn, journal)),
};

function hasSearched({ turn, configVersion }: EndedTurn, journal: JournalReader): boolean {
  const { knowledge } = journal.configAt(configVersion);
  const { calls } = journal.state.shared;
  const own = calls.slice(1 + calls.findLastIndex((call) => call.turn < turn));
  return own.some((call) => call.turn === turn && knowledge[call.tool]);
}

function missesOfTurn(turn: EndedTurn, journal: JournalReader): Miss[] {
  const { knowledge, tools } = journal.configAt(turn.configVersion);
  let found: Miss[] = [];
  for (const event of eventsOf(turn, journal)) {
    if (event.message?.parts.some(({ type }) => type === "source")) found = [];
    if (event.type !== "tool.started") continue;
    // An agent that goes on to look something up was asked about a record, which no article could hold.
    if (tools[event.tool]?.effect === "read") found = [];
    if (!knowledge[event.tool]) continue;
    const { seq, at, tool: base } = event;
    const args = journal.values.read(event.args);
    const query = clip(String(isObject(args) && args.query), QUERY_BYTES);
    if (!found.some((each) => each.base === base && isRewording(each.query, query)))
      found.push({ taskId: journal.state.id, seq, base, query, at });
  }
  return found.slice(-MISSES_PER_TURN);
}
