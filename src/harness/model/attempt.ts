import type { Fact } from "../../run/events.ts";
import type { Json } from "../../run/json.ts";
import type { Unstamped } from "../../run/kind.ts";
import { LIMITS } from "../../run/limits.ts";
import { clip, jsonBytes } from "../../run/text.ts";
import type { Model } from "../config.ts";
import { redactText } from "../redact.ts";
import { watched } from "../transport.ts";
import type { HarnessIo, HarnessView } from "../view.ts";
import { APIS } from "./apis.ts";
import { Draft } from "./draft.ts";
import { type Endpoint, endpointOf } from "./endpoint.ts";
import { type Classified, classify, type Fault } from "./faults.ts";
import { usageOf } from "./price.ts";
import { estimateTokens, type Prompt, type Reply } from "./prompt.ts";
import type { ModelSpec } from "./run.ts";
import { readEvents, withPlainErrors } from "./stream.ts";

interface Attempt {
  name: string;
  model: Model;
  spec: ModelSpec;
  prompt: Prompt;
  /** The estimate that was reserved. */
  inputTokens: number;
  view: HarnessView;
}

/** Asks a model once. */
export async function attemptModel(
  attempt: Attempt,
  io: HarnessIo,
): Promise<Unstamped<Fact<"model.finished">>> {
  const { model, spec } = attempt;
  const about = { type: "model.finished", model: attempt.name } as const;
  const found = endpointOf(model, attempt.view, io.env);
  if (!found.ok) {
    const fault: Fault = { remedy: "switch", message: found.message };
    return { ...about, ok: false, fault, usage: { modelCalls: 1 } };
  }

  const endpoint = found.value;
  const show = spec.stream ? io.show : () => {};
  const draft = new Draft({ ...endpoint.dialect, explain: spec.explain, show });
  const thrown = await stream(attempt, endpoint, draft, io);
  const reply = draft.toReply(endpoint.owner);
  const fault = thrown ?? faultIn(draft);

  // The draft has all that was written, with any arguments that the reply had to drop.
  const written = jsonBytes([reply.text, reply.thought, draft.calls, draft.fields]);
  const output = Math.min(estimateTokens(written), io.outputTokens);
  const tokens = draft.usage?.tokens ?? { input: attempt.inputTokens, cached: 0, output };
  const usage = thrown?.refused ? { modelCalls: 1 } : usageOf(model, tokens);
  const charged = { ...about, usage, reported: draft.usage && io.keep(draft.usage.reported) };
  const shown = (spec.stream && reply.text !== "") || undefined;
  if (!fault) {
    const stands = !reply.cut || reply.calls.length > 0;
    return {
      ...charged,
      ok: true,
      reply: io.keep(reply as Json),
      shown: stands ? shown : undefined,
    };
  }

  const said: Reply = { text: reply.text, calls: [] };
  return {
    ...charged,
    ...(io.signal.aborted && shown && { reply: io.keep(said as Json), shown }),
    ok: false,
    fault: {
      remedy: fault.remedy,
      message: clip(redactText(fault.message, endpoint.secrets), LIMITS.quoteBytes),
    },
    retryAfterMs: thrown?.retryAfterMs,
    jitter: io.random(),
  };
}

async function stream(
  { model, prompt }: Attempt,
  endpoint: Endpoint,
  draft: Draft,
  io: HarnessIo,
): Promise<Classified | undefined> {
  const api = APIS[model.api];
  try {
    const isWhole = await watched(io, model.timeoutSeconds, async (watch) => {
      const request = {
        endpoint,
        prompt,
        params: model.params,
        outputTokens: io.outputTokens,
        signal: watch.signal,
      };
      const response = await api.send(endpoint.connect(withPlainErrors(io.fetch)), request);
      return readEvents(response, watch, api.reader(draft));
    });
    if (isWhole && api.mayOmitFinish) draft.finish ??= "stop";
    return undefined;
  } catch (thrown) {
    return classify(thrown, io.clock.now());
  }
}

/** A failure may pose as a finish. */
function faultIn({ finish, text, calls }: Draft): Fault | undefined {
  if (!finish) return { remedy: "retry", message: "The stream ended before the reply did." };
  const message = `The reply ended with "${finish}".`;
  if (finish.includes("context_window")) return { remedy: "compact", message };
  if (/filter|sensitive|safety/i.test(finish)) return { remedy: "switch", message };
  if (/error|malformed|insufficient/i.test(finish)) return { remedy: "retry", message };
  if (text.trim() || calls.length > 0 || finish === "length") return undefined;
  return { remedy: "retry", message: "The reply was empty." };
}
