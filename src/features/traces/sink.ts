import type { EndedTurn } from "../../task/journal/journal.ts";
import { post } from "../../task/outbox/post.ts";
import { isRealWork, type Sink } from "../../task/outbox/sink.ts";
import { traceOfTurn } from "../../task/views/trace.ts";
import { LIMITS } from "../../util/limits.ts";
import { spansOf } from "./spans.ts";

/** Collectors refuse large requests. */
const SPANS_PER_REQUEST = 400;

/** OTLP names the statuses after which a request may be sent again. */
const isFinal = (status: number): boolean => ![429, 502, 503, 504].includes(status);

/** Sends each turn's tree of runs to an OTLP/HTTP endpoint, as JSON. */
export const otlp: Sink<EndedTurn> = {
  isOutward: true,
  attempts: LIMITS.deliveryAttempts,

  payloadsIn: ({ turns }, journal) =>
    turns.filter(
      ({ configVersion }) => isRealWork(journal) && journal.configAt(configVersion).traces,
    ),

  async deliver(turn, delivery) {
    const { journal } = delivery;
    const config = journal.configAt(turn.configVersion);
    const root = traceOfTurn(turn, journal);
    if (!config.traces || !root) return;
    const spans = [...spansOf(root, config, journal, delivery.host.env)];
    const resource = {
      attributes: [{ key: "service.name", value: { stringValue: config.traces.service } }],
    };
    while (spans.length > 0) {
      const scopeSpans = [{ scope: { name: "troika" }, spans: spans.splice(0, SPANS_PER_REQUEST) }];
      const body = JSON.stringify({ resourceSpans: [{ resource, scopeSpans }] });
      await post({ target: config.traces, body, hosts: config.hosts, isFinal }, delivery);
    }
  },
};
