import type { Event, EventBody } from "../../run/events.ts";
import type { Run } from "../../run/tree.ts";
import { messageOf } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip } from "../../util/text.ts";
import type { Journal } from "../journal/journal.ts";

// Each line is made of chosen fields, so that no text of a user or a model can reach a log.

const about = ({ state }: Journal): object => ({
  traceId: state.traceId,
  task: state.id,
  agent: state.agent,
  turn: state.turn,
});

export function logCall(journal: Journal, ended: Event, startedAt: number): void {
  journal.host.log({
    event: "call",
    ...about(journal),
    path: ended.path,
    model: "model" in ended ? ended.model : undefined,
    tool: "tool" in ended ? ended.tool : undefined,
    result: resultOf(ended),
    httpStatus: ended.type === "model.finished" ? ended.fault?.status : undefined,
    durationMs: ended.at - startedAt,
    ...("usage" in ended && ended.usage),
  });
}

function resultOf(ended: Event): string {
  if ("verdict" in ended) return ended.verdict;
  if ("ok" in ended) return ended.ok ? "ok" : "failed";
  return "interrupted";
}

export function logStatus(journal: Journal): void {
  const { outcome, current, updatedAt, account } = journal.state;
  journal.host.log({
    event: "status",
    ...about(journal),
    path: journal.state.agent,
    status: journal.status,
    reason: outcome?.reason?.code,
    durationMs: updatedAt - (current?.startedAt ?? updatedAt),
    ...account.spent,
  });
}

export function logUndelivered(
  journal: Journal,
  delivery: { to: string; error: string; attempts: number; givesUp: boolean },
): void {
  journal.host.log({ event: "undelivered", ...about(journal), ...delivery });
}

/** Logs where a bug was, and returns the event that fails its run. Only staff see the message. */
export function logBug(journal: Journal, run: Run, thrown: unknown): EventBody<"run.stopping"> {
  const stack = thrown instanceof Error ? thrown.stack?.match(/^ +at .*/gm) : undefined;
  journal.host.log({ event: "bug", ...about(journal), path: run.path, stack });
  const reason = { code: "internal", message: clip(messageOf(thrown), LIMITS.quoteBytes) };
  return { type: "run.stopping", status: "failed", reason };
}
