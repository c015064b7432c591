import assert from "node:assert/strict";
import type { Event } from "../../run/events.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import type { Sink } from "../../task/outbox/sink.ts";
import { isRealWork } from "../../task/outbox/sink.ts";
import { ModelTally } from "../../task/views/model-tally.ts";
import { walk } from "../../task/views/replay.ts";
import { type Counts, noCounts, type Tally } from "../../task/views/tally.ts";
import { mapValues } from "../../util/json.ts";

/** Adds each rating to the Tenant's statistics. A payload is the `seq` of its event. */
export const ratingsSink: Sink<number> = {
  payloadsIn: ({ events }, journal) =>
    events.flatMap(({ type, seq }) => (type === "message.rated" && isRealWork(journal) ? seq : [])),
  deliver: (seq, { journal, host }) => host.tenant().count(tallyOfRating(seq, journal)),
};

/** What a rating changes in the statistics. It counts in the hour, config and models of its message. */
function tallyOfRating(seq: number, journal: JournalReader): Tally {
  const rated = journal.event(seq);
  assert.ok(rated?.type === "message.rated");
  const counts = noCounts();
  counts.ratings[rated.rating]++;
  if (rated.previous) counts.ratings[rated.previous]--;

  let turn: Event[] = [];
  let configVersion = "";
  for (const [event, { state }] of walk(journal)) {
    if (event.seq > rated.messageSeq) break;
    if (event.type === "turn.started") turn = [];
    turn.push(event);
    configVersion = state.current?.configVersion ?? configVersion;
  }
  const models = new ModelTally(journal.configAt(configVersion));
  const said = turn.at(-1);
  // What staff wrote says nothing about any model.
  if (said?.message?.author === "agent") for (const event of turn) models.add(event);
  const same = (): Counts => counts;
  const route = mapValues(Object.fromEntries(models.arms), same);
  const cell = { all: counts, model: mapValues(models.byName, same), tool: {}, route };
  const { id: taskId, agent } = journal.state;
  return {
    taskId,
    key: `rating ${seq}`,
    endedAt: said?.at ?? rated.at,
    agent,
    configVersion,
    cell,
  };
}
