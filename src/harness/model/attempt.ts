import type { EventBody } from "../../run/events.ts";
import type { Unstamped } from "../../run/kind.ts";
import type { RetryHint } from "../../util/backoff.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip } from "../../util/text.ts";
import type { Model } from "../config.ts";
import { redactText } from "../redact.ts";
import type { HarnessContext, HarnessIo } from "../run-context.ts";
import type { Ending } from "./api.ts";
import { endpointOf } from "./endpoint.ts";
import { type Exchange, exchange } from "./exchange.ts";
import { classify, type Fault, isContentRefused } from "./faults.ts";
import { filesIn } from "./files.ts";
import { tokensOf, usageOf } from "./price.ts";
import { estimateTokens, type Prompt, type Reply, spokenText } from "./prompt.ts";
import { filesToWithhold } from "./refused-files.ts";
import type { ModelSpec } from "./run.ts";

interface Attempt {
  name: string;
  model: Model;
  spec: ModelSpec;
  prompt: Prompt;
  /** The estimate of the prompt's tokens, which was reserved from the budget. */
  inputTokens: number;
  isUnsigned: boolean;
  /** The prompt before any file was withheld, and how often the provider has refused it since. */
  withAllFiles: Prompt;
  detachments: number;
  context: HarnessContext;
}

/** Asks a model once, and records how that went and what it cost. */
export async function attemptModel(
  attempt: Attempt,
  io: HarnessIo,
): Promise<Unstamped<EventBody<"model.finished">>> {
  const { model, spec } = attempt;
  const about = { type: "model.finished", model: attempt.name } as const;
  const found = endpointOf(model, attempt.context, io.env);
  if (!found.ok) {
    const fault: Fault = { remedy: "switch", message: found.message };
    return { ...about, ok: false, fault, usage: {} };
  }

  const endpoint = found.value;
  const { outputTokens } = io;
  const show = spec.stream ? io.show : () => {};
  const asking = { ...attempt, endpoint, outputTokens, explain: spec.explain, show };
  const exchanged = await exchange(asking, io);
  const { draft, reply } = exchanged;
  const failure = faultIn(exchanged, outputTokens, io.clock.now());

  const output = Math.min(estimateTokens(draft.bytes), outputTokens);
  const tokens = draft.usage?.tokens ?? tokensOf({ input: attempt.inputTokens, output });
  const cost = failure?.status ? { modelCalls: 1 } : usageOf(model, tokens);
  const usage = exchanged.mayHaveArrived ? cost : {};
  const charged = { ...about, usage, reported: draft.usage && io.keep(draft.usage.reported) };
  const shown = (spec.stream && spokenText(reply) !== "") || undefined;
  if (!failure) {
    const stands = !reply.cut || reply.calls.length > 0;
    return { ...charged, ok: true, reply: io.keep(reply), shown: stands ? shown : undefined };
  }

  const { retryAfterMs, message, ...fault } = failure;
  // One broken photo would otherwise fail every later turn of its chat.
  if (isContentRefused(exchanged.thrown) && filesIn(attempt.prompt).length > 0) {
    fault.remedy = "detach";
    fault.withhold = filesToWithhold(attempt.withAllFiles, failure, attempt.detachments);
  }
  const said: Reply = { text: spokenText(reply), calls: [] };
  return {
    ...charged,
    ...(io.signal.aborted && shown && { reply: io.keep(said), shown }),
    ok: false,
    isAborted: io.signal.aborted || undefined,
    fault: { ...fault, message: clip(redactText(message, endpoint.secrets), LIMITS.quoteBytes) },
    retryAfterMs,
    jitter: io.random(),
  };
}

const REMEDIES: Partial<Record<Ending, Fault["remedy"]>> = {
  overflow: "compact",
  refusal: "switch",
  error: "retry",
};

/**
 * Returns what went wrong in an exchange, if anything. A reply that seems finished may still be a
 * failure, as when it is empty.
 */
export function faultIn(
  { thrown, draft, reply }: Exchange,
  outputTokens: number,
  now: number,
): (Fault & RetryHint) | undefined {
  if (thrown) return classify(thrown, now);
  if (!draft.end) return { remedy: "retry", message: "The stream ended before the reply did." };
  const remedy = REMEDIES[draft.end.ending];
  if (remedy) return { remedy, message: `The reply ended with "${draft.end.reason}".` };

  const isEmpty = !reply.text.trim() && reply.calls.length === 0;
  if (!reply.cut) return isEmpty ? { remedy: "retry", message: "The reply was empty." } : undefined;
  // A cut-off reply counts as a fault only if it is empty or went mostly on thinking. Otherwise the
  // agent can tell the model to be briefer.
  const thought = draft.usage?.tokens.reasoning || estimateTokens(draft.reasoningBytes);
  if (!isEmpty && thought <= outputTokens / 2) return undefined;
  const message = `It used up its ${outputTokens} output tokens on thinking. Raise maxOutputTokens.`;
  return { remedy: "enlarge", message };
}
