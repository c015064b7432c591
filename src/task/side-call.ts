import type { Config } from "../config/schema.ts";
import { agentsIn } from "../graph/check.ts";
import type { Message, Reply } from "../harness/model/prompt.ts";
import { WRAPPING_BYTES } from "../harness/model/prompt.ts";
import type { ModelSpec } from "../harness/model/run.ts";
import type { Agent } from "../loop/config.ts";
import { boundOf } from "../loop/prompt.ts";
import { done, failed, type Outcome, outputOf, type Spec } from "../run/events.ts";
import type { Kind } from "../run/kind.ts";
import type { Ref } from "../run/values.ts";
import { required } from "../util/assert.ts";
import { LIMITS } from "../util/limits.ts";
import { clip, jsonBytes, textOf } from "../util/text.ts";
import type { TaskContext } from "./turn.ts";

interface State {
  /** The agent or graph that the client named. */
  name: string;
  outcome?: Outcome;
  reply?: Ref<Reply>;
}

/**
 * A chat client's request for a title or the like. Any user can mark a request as one, so it gets one
 * short reply from the agent's model, and nothing that the tenant wrote: no instructions and no tools.
 */
export const sideCallRun: Kind<Spec, State, TaskContext> = {
  init: ({ name }) => ({ name }),

  fold(state, signal) {
    if (signal.type !== "child.ended") return;
    state.outcome = signal.outcome;
    state.reply = outputOf(signal, "model");
  },

  next({ name, outcome, reply }, context) {
    if (context.occupied) return undefined;
    if (outcome?.reason) return { end: failed("model", outcome.reason.message) };
    if (reply) return { end: done(context.keep(context.read(reply).text)) };
    const agent = agentOf(name, context.config);
    if (!agent)
      return { end: failed("internal", `"${name}" has no agent whose model could reply.`) };
    const spec: ModelSpec = {
      kind: "model",
      name: "model",
      model: agent.model,
      maxOutputTokens: LIMITS.sideCallTokens,
    };
    return { start: spec };
  },

  bounds: ({ name }, { config }) => ({
    limits: (config.agents[name] ?? config.graphs[name])?.limits ?? {},
    onLimit: "stop",
  }),

  childInputs: ({ name }, context) => ({
    model() {
      const agent = required(agentOf(name, context.config), "the agent of a side call");
      const messages = newestMessages(boundOf({ agent, context }, agent.model), context);
      return { system: "", messages, tools: [], isOneOff: true };
    },
  }),
};

/** A graph has no model of its own, so its first agent's is used. */
const agentOf = (name: string, config: Config): Agent | undefined =>
  config.agents[name] ?? config.agents[agentsIn(name, config)[0] ?? name];

/** As much of what the client sent as fits in so many bytes. */
function newestMessages(maxBytes: number, { shared, read }: TaskContext): Message[] {
  const messages: Message[] = [];
  let room = maxBytes;
  for (const entry of shared.conversation.entries.toReversed()) {
    if (entry.role !== "user" && entry.role !== "answer") continue;
    const content = clip(textOf(read(entry.content)), room);
    if (!content) break;
    room -= jsonBytes(content) + WRAPPING_BYTES;
    messages.push(
      entry.role === "user" ? { role: "user", content } : { role: "assistant", content, calls: [] },
    );
  }
  return messages.slice(0, messages.findLastIndex(({ role }) => role === "user") + 1).reverse();
}
