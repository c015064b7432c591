import type { Config } from "../../config/schema.ts";
import { endpointOf } from "../../harness/model/endpoint.ts";
import type { Reply } from "../../harness/model/prompt.ts";
import type { Env } from "../../harness/run-context.ts";
import { callIdOf } from "../../harness/tool/run.ts";
import { parentPath, ROOT } from "../../run/tree.ts";
import { spanIdOf } from "../../task/driver/attempts.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { taskKeyOf } from "../../task/journal/state.ts";
import type { TracedRun } from "../../task/views/trace.ts";
import { isObject, type Json } from "../../util/json.ts";
import { textOf } from "../../util/text.ts";

type Attributes = Record<string, string | number | undefined>;

/** OTLP's numbers for kinds of span, and for an error. */
const [INTERNAL, CLIENT, ERROR] = [1, 3, 2];

/** A run and all inside it as OTLP spans, in OpenTelemetry's GenAI conventions. */
export function* spansOf(
  run: TracedRun,
  config: Config,
  journal: JournalReader,
  env: Env,
): Generator<object> {
  const { id, traceId, parentSpan, chat } = journal.state;
  const { operation, subject, attributes } = describe(run, config, journal, env);
  const startMs = Date.parse(run.startedAt);
  const error = run.status === "cancelled" ? undefined : run.reason?.code;
  const all: Attributes = {
    "gen_ai.operation.name": operation,
    "gen_ai.conversation.id": chat ?? id,
    ...attributes,
    ...(config.traces?.content && contentOf(run)),
    "error.type": error,
    "troika.task": id,
    "troika.path": run.path || undefined,
    "troika.status": run.status,
  };
  yield {
    traceId,
    spanId: spanIdOf(id, run.turn, run.path),
    parentSpanId: run.path === ROOT ? parentSpan : spanIdOf(id, run.turn, parentPath(run.path)),
    name: `${operation ?? run.kind} ${subject}`,
    kind: run.kind === "model" ? CLIENT : INTERNAL,
    startTimeUnixNano: `${startMs}000000`,
    endTimeUnixNano: `${startMs + run.durationMs}000000`,
    attributes: Object.entries(all).flatMap(([key, value]) =>
      value === undefined ? [] : { key, value: anyValue(value) },
    ),
    status: error ? { code: ERROR, message: error } : {},
  };
  for (const child of run.children) yield* spansOf(child, config, journal, env);
}

function describe(
  run: TracedRun,
  config: Config,
  { state }: JournalReader,
  env: Env,
): { operation?: string; subject: string; attributes?: Attributes } {
  const { kind, name, usage, turn, path } = run;
  if (kind === "agent" || kind === "graph") {
    const operation = kind === "agent" ? "invoke_agent" : "invoke_workflow";
    return { operation, subject: name, attributes: { "gen_ai.agent.name": name } };
  }
  if (kind === "tool") {
    const callId = callIdOf({ taskKey: taskKeyOf(state), turn, path });
    // A name that is not in the config is the model's own text.
    const subject = config.catalog[name] ? name : "unknown";
    return {
      operation: "execute_tool",
      subject,
      attributes: { "gen_ai.tool.name": subject, "gen_ai.tool.call.id": callId },
    };
  }
  if (kind !== "model") return { subject: name };
  const configured = run.attempts.at(-1)?.model;
  const model = configured ? config.models[configured] : undefined;
  const endpoint = model && endpointOf(model, { scope: {}, config }, env);
  const subject = endpoint?.ok ? endpoint.value.model : (configured ?? name);
  const isAnthropic = (endpoint?.ok ? endpoint.value.api : model?.api) === "anthropic";
  const attributes = {
    // The conventions name the provider whose API is spoken.
    "gen_ai.provider.name": isAnthropic ? "anthropic" : "openai",
    "gen_ai.request.model": subject,
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cachedTokens || undefined,
    "gen_ai.usage.output_tokens": usage.outputTokens,
    "troika.model": configured,
    "troika.attempts": run.attempts.length,
  };
  return { operation: "chat", subject, attributes };
}

function contentOf({ kind, input = null, output = null }: TracedRun): Attributes {
  const message = (role: string, said: Json): string =>
    JSON.stringify([{ role, parts: [{ type: "text", content: textOf(said) }] }]);
  if (kind === "tool")
    return {
      "gen_ai.tool.call.arguments": textOf(input),
      "gen_ai.tool.call.result": textOf(output),
    };
  if (kind === "model")
    return {
      "gen_ai.output.messages": message(
        "assistant",
        isObject(output) ? (output as Reply).text : output,
      ),
    };
  if (kind !== "agent" && kind !== "graph") return {};
  return {
    "gen_ai.input.messages": message("user", input),
    "gen_ai.output.messages": message("assistant", output),
  };
}

function anyValue(value: string | number): object {
  if (typeof value === "string") return { stringValue: value };
  return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
}
