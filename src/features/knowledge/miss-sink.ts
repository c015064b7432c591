import type { EndedTurn } from "../../task/journal/journal.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { eventsOf, isRealWork, type Sink } from "../../task/outbox/sink.ts";
import { isObject } from "../../util/json.ts";
import { clip } from "../../util/text.ts";
import type { Miss } from "./misses.ts";
import { missesIn } from "./misses.ts";

const QUERY_BYTES = 500;
const MISSES_PER_TURN = 10;

export const missSink: Sink<EndedTurn> = {
  payloadsIn: ({ turns }, journal) =>
    turns.filter((turn) => isRealWork(journal) && hasSearched(turn, journal)),
  async deliver(turn, { journal, host }) {
    const found = missesOfTurn(turn, journal);
    if (found.length > 0) await missesIn(host.tenant()).add(found);
  },
};

function hasSearched({ turn, configVersion }: EndedTurn, journal: JournalReader): boolean {
  const { knowledge } = journal.configAt(configVersion);
  const { calls } = journal.state.shared;
  const own = calls.slice(1 + calls.findLastIndex((call) => call.turn < turn));
  return own.some((call) => call.turn === turn && knowledge[call.tool]);
}

function missesOfTurn(turn: EndedTurn, journal: JournalReader): Miss[] {
  const { knowledge } = journal.configAt(turn.configVersion);
  let found = new Map<string, Miss>();
  for (const event of eventsOf(turn, journal)) {
    if (event.message?.parts.some(({ type }) => type === "source")) found = new Map();
    if (event.type !== "tool.started" || !knowledge[event.tool]) continue;
    const { seq, at, tool: base } = event;
    const args = journal.values.read(event.args);
    const query = clip(String(isObject(args) && args.query), QUERY_BYTES);
    found.set(`${base} ${query}`, { taskId: journal.state.id, seq, base, query, at });
  }
  return [...found.values()].slice(-MISSES_PER_TURN);
}
