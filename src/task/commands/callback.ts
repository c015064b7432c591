import { Buffer } from "node:buffer";
import { timingSafeEqual } from "node:crypto";
import { cleanError, cleanResult } from "../../harness/tool/attempt.ts";
import { callIdOf } from "../../harness/tool/run.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import type { Json } from "../../util/json.ts";
import { digest } from "../../util/text.ts";
import { NO_TASK, type Refusal } from "../access.ts";
import type { Journal } from "../journal/journal.ts";
import { taskKeyOf } from "../journal/state.ts";

export interface Callback {
  callId: string;
  signature: string;
  body: { result?: Json; error?: Json };
}

/** Settles a call with what its service has posted. `settled` is false if something else came first. */
export function callBack(journal: Journal, callback: Callback): { settled: boolean } | Refusal {
  const { callId, signature, body } = callback;
  const expected = journal.sign(callId);
  if (!timingSafeEqual(Buffer.from(digest(signature)), Buffer.from(digest(expected))))
    return NO_TASK;

  const call = { taskKey: taskKeyOf(journal.state), turn: journal.state.turn };
  const run = journal.tree?.runs
    .values()
    .find(({ spec, path }) => spec.kind === "tool" && callIdOf({ ...call, path }) === callId);
  const state = run && toolStateOf(run);
  const tool = state && journal.config.catalog[state.spec.tool];
  if (!run || !tool || state.phase.is === "settled") return { settled: false };

  const context = journal.contextAt(journal.host.clock.now());
  const source = { tool, args: context.read(state.args), context, env: journal.host.env };
  // Many services send an empty `error` beside a result. If that counted as a failure, the model
  // might repeat a write that succeeded.
  const { error = null } = body;
  const isEmpty = !error || (typeof error === "object" && Object.keys(error).length === 0);
  const outcome =
    isEmpty && "result" in body
      ? { result: cleanResult(body.result ?? null, source) }
      : { error: cleanError({ error: "", detail: error }, source) };
  journal.append(
    { type: "tool.calledBack", tool: state.spec.tool, args: state.args, ...outcome },
    { path: run.path },
  );
  return { settled: true };
}
