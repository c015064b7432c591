import { asPlainText } from "../harness/context/render.ts";
import { shownEntries } from "../harness/context/transcript.ts";
import { digestText } from "../harness/context/window.ts";
import { type Prompt, question } from "../harness/model/prompt.ts";
import type { ModelSpec } from "../harness/model/run.ts";
import { offerOf } from "../harness/tool/catalog.ts";
import type { Intent } from "../run/kind.ts";
import { required } from "../util/assert.ts";
import { isObject, type Json, parseJson, type Result } from "../util/json.ts";
import { clip, jsonBytes, paragraphs, textOf } from "../util/text.ts";
import { toolsOf } from "./calls.ts";
import { boundOf, instructionsOf } from "./prompt.ts";
import type { Loop, SideAnswer } from "./state.ts";

/** A side query asks a model about the agent's work, outside the rounds. It offers no tools. */
export interface SideQuery {
  /** Names the query's run, and is the key by which `sideAnswerTo` finds its answer. */
  purpose: string;
  instruction: string;
  /** The model to ask. The default is the agent's own. */
  model?: string;
  /** If this is set, the model is shown only this many of the oldest entries of the transcript. */
  entries?: number;
}

export function askSideQuery({ agent, context }: Loop, asked: SideQuery): Intent {
  const spec: ModelSpec = {
    kind: "model",
    name: asked.purpose,
    model: asked.model ?? agent.model,
    input: context.keep(asked.instruction),
    entries: asked.entries,
  };
  return { start: spec };
}

/** Finds the answer to the side query with this purpose, if it was asked since the last round. */
export const sideAnswerTo = (
  { sideAnswers, rounds }: Loop,
  purpose: string,
): SideAnswer | undefined =>
  sideAnswers.findLast((answer) => answer.purpose === purpose && answer.round === rounds);

const FRAME_BYTES = 200;

/** The most bytes of an instruction that a side query takes whole, beside the work so far. */
export const instructionRoomOf = (loop: Loop, model: string): number =>
  (boundOf(loop, model) - FRAME_BYTES) / 2;

export function sideQueryPrompt(loop: Loop, spec: ModelSpec): Prompt {
  const { transcript, context } = loop;
  const bound = boundOf(loop, spec.model) - FRAME_BYTES;
  const instruction = clip(
    textOf(context.read(required(spec.input, "a side query's instruction"))),
    spec.entries === 0 ? bound : instructionRoomOf(loop, spec.model),
  );
  const room = bound - jsonBytes(instruction);
  if (spec.entries !== undefined) {
    const story = asPlainText(transcript.entries.slice(0, spec.entries), room, context);
    return question(instruction, story || "Begin.");
  }
  const brief = briefOf(loop, room / 2);
  const story = asPlainText(shownEntries(transcript), room - jsonBytes(brief), context);
  return question(instruction, paragraphs(brief, `The work so far:\n${story}`));
}

function briefOf(loop: Loop, maxBytes: number): string {
  const { transcript, context } = loop;
  const instructions = instructionsOf(loop);
  const tools = [...toolsOf(loop)].map(
    ([name, tool]) => `- ${name}: ${clip(offerOf(name, tool, context).description, 200)}`,
  );
  const parts = [
    instructions.ok && instructions.value && `The assistant's instructions:\n${instructions.value}`,
    tools.length > 0 && `The assistant's tools:\n${tools.join("\n")}`,
    context.shared.pins.map(({ text }) => `Pinned fact: ${text}`).join("\n"),
    digestText({ transcript, values: context }),
  ].filter((part): part is string => Boolean(part));
  return paragraphs(...parts.map((part) => clip(part, maxBytes / parts.length - 4)));
}

/** JSON from a model, less the Markdown fence that it may have put around it. */
export function jsonIn(text: string): Result<Json> {
  const bare = parseJson(text);
  const open = text.indexOf("```");
  const close = text.lastIndexOf("```");
  if (bare.ok || open === close) return bare;
  return parseJson(text.slice(open + 3, close).replace(/^json/i, ""));
}

/** Reads a model's verdict from JSON or plain words. Anything but a clear yes counts as a no. */
export function verdictIn(text: string): { pass: boolean; reason: string } {
  const parsed = parseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  if (parsed.ok && isObject(parsed.value)) {
    const { pass, reason } = parsed.value;
    return { pass: pass === true, reason: textOf(reason ?? text) };
  }
  const isHedged = /\b(but|however|although|not|no|false|fail\w*)\b|n['’]t\b/i.test(text);
  return { pass: /^\W*(pass|yes|true)\b/i.test(text) && !isHedged, reason: text };
}
