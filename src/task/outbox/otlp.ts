import { LIMITS } from "../../run/limits.ts";
import type { EndedTurn } from "../journal.ts";
import { spansOf } from "../views/spans.ts";
import { traceEvents } from "../views/trace.ts";
import { type Courier, eventsOf, isRealWork } from "./courier.ts";
import { post } from "./post.ts";

/** Collectors refuse large requests. */
const SPANS_PER_REQUEST = 400;

/** Sends each turn's tree of runs to an OTLP/HTTP endpoint, as JSON. */
export const otlp: Courier<EndedTurn> = {
  attempts: LIMITS.deliveryAttempts,

  parcelsIn: ({ turns }, journal) =>
    turns.filter(
      ({ configVersion }) => isRealWork(journal) && journal.configAt(configVersion).traces,
    ),

  async deliver(turn, trip) {
    const { journal } = trip;
    const config = journal.configAt(turn.configVersion);
    const [root] = traceEvents(journal, eventsOf(turn, journal));
    if (!config.traces || !root) return;
    const spans = [...spansOf(root, config, journal)];
    const resource = {
      attributes: [{ key: "service.name", value: { stringValue: config.traces.service } }],
    };
    while (spans.length > 0) {
      const scopeSpans = [{ scope: { name: "troika" }, spans: spans.splice(0, SPANS_PER_REQUEST) }];
      await post(
        config.traces,
        JSON.stringify({ resourceSpans: [{ resource, scopeSpans }] }),
        config,
        trip,
      );
    }
  },
};
