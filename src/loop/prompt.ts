import { renderText } from "../expr/template.ts";
import { READ_RESULT } from "../harness/context/excerpt.ts";
import type { Window } from "../harness/context/window.ts";
import { type ToolOffer, WHY } from "../harness/model/prompt.ts";
import { roomOfModel } from "../harness/model/route.ts";
import { offerOf } from "../harness/tool/catalog.ts";
import { isObject, ok, type Result } from "../util/json.ts";
import { paragraphs } from "../util/text.ts";
import { toolsOf } from "./calls.ts";
import type { Loop } from "./state.ts";

export const CONTEXT_BYTES_PER_TOKEN = 4;
/** This share of the prompt's room is kept free for recalled passages. */
const RECALL_SHARE = 0.15;

/**
 * Returns the most bytes that a prompt may have, for this model and any that it may fall back on.
 */
export function boundOf(
  { agent, boundBytes = Infinity, context }: Pick<Loop, "agent" | "boundBytes" | "context">,
  model: string,
): number {
  return Math.min(
    agent.context.maxTokens * CONTEXT_BYTES_PER_TOKEN,
    boundBytes,
    roomOfModel(model, context),
  );
}

/**
 * Joins the config's `system` text, the instructions of the agent and of the groups that it has opened,
 * and the rules for the form of a reply, in that order.
 */
export function instructionsOf({ agent, transcript, context }: Loop): Result<string> {
  const ofGroups = transcript.called.map((name) => context.config.groups[name]?.instructions);
  const own = renderText(paragraphs(agent.instructions, ...ofGroups), context.scope);
  if (!own.ok) return own;
  return ok(
    paragraphs(
      context.config.system,
      own.value,
      agent.output &&
        `Give your final answer as only JSON that fits this schema: ${JSON.stringify(agent.output)}`,
      agent.explain &&
        "Begin your final answer with one sentence of reasons inside <why></why>. The user will not see it.",
    ),
  );
}

/**
 * Gathers all that goes into the agent's next prompt. `notice` is what the model is about to be
 * told, which is not yet in the transcript.
 */
export function windowOf(loop: Loop, notice?: string): Window {
  const { agent, context } = loop;
  const instructions = instructionsOf(loop);
  const tools = toolsOf(loop);
  const reader = context.config.catalog[READ_RESULT];
  const offers = [...tools].map(([name, tool]) => offerOf(name, tool, context));
  const needsReader = reader && !tools.has(READ_RESULT);
  const boundBytes = boundOf(loop, agent.model);
  return {
    boundBytes,
    instructions: paragraphs(
      instructions.ok && instructions.value,

      ...context.features.map((feature) => feature.agent?.instructions?.(loop, boundBytes)),
    ),
    pins: context.shared.pins.map(({ text }) => text),
    tools: agent.explain ? offers.map(withWhy) : offers,
    reader: needsReader ? offerOf(READ_RESULT, reader, context) : undefined,
    transcript: loop.transcript,
    notice,
    isAnswerDue: loop.hasEnough,
    spare: agent.context.strategy === "recall" ? RECALL_SHARE : 0,
    values: context,
  };
}

function withWhy(offer: ToolOffer): ToolOffer {
  const { properties, required } = offer.parameters;
  const why = { type: "string", description: "Why you are making this call, in one sentence." };
  const parameters = {
    ...offer.parameters,
    properties: { [WHY]: why, ...(isObject(properties) && properties) },
    required: [WHY, ...(Array.isArray(required) ? required : [])],
  };
  return { ...offer, parameters };
}
