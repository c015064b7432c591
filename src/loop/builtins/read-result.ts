import { roomOf } from "../../harness/context/window.ts";
import { question } from "../../harness/model/prompt.ts";
import type { ModelSpec } from "../../harness/model/run.ts";
import type { InnerCall, ToolSource } from "../../harness/tool/tool.ts";
import { done, failed, outputOf } from "../../run/events.ts";
import type { RunContext } from "../../run/kind.ts";
import { required } from "../../util/assert.ts";
import { clip, head, textOf } from "../../util/text.ts";
import { boundOf, windowOf } from "../prompt.ts";
import type { Loop } from "../state.ts";
import { callingAgent } from "./shared.ts";

/** A page takes this share of the prompt's room, so that it is shown whole even with its footer. */
const PAGE_SHARE = 0.22;
const SUMMARY = "summary";
const AROUND_CHARS = 120;

export const readResult: ToolSource = {
  description:
    "Reads a stored result: a page from offset, the places that match search, or a summary for a question.",
  parameters: {
    type: "object",
    properties: {
      handle: { type: "string" },
      offset: { type: "integer", minimum: 0 },
      search: { type: "string" },
      summarise: { type: "string" },
    },
    required: ["handle"],
  },
  effect: "read",
  action: {
    next(call, context) {
      const { args, child } = call;
      const caller = callingAgent(context);
      const text = storedText(call, context);
      if (text === undefined || !caller)
        return { end: failed("tool", "No result has that handle.") };
      const offset = Number(args.offset ?? 0);
      if (child?.reason)
        return { end: failed("tool", "It could not be summarised. Read it by page.") };
      const reply =
        child && outputOf({ spec: { kind: "model", name: SUMMARY }, outcome: child }, "model");
      if (reply) {
        const end = offset + summarised(call, caller).length;
        const summary = context.read(reply).text;
        return { end: done(context.keep(`${summary}\n${footer(offset, end, text)}`)) };
      }
      if (args.summarise) {
        const spec: ModelSpec = { kind: "model", name: SUMMARY, model: summariser(caller) };
        return { start: spec };
      }
      const maxBytes = roomOf(windowOf(caller)) * PAGE_SHARE;
      if (args.search) {
        return { end: done(context.keep(search(text, String(args.search), offset, maxBytes))) };
      }
      const page = head(text.slice(offset), maxBytes);
      return { end: done(context.keep(`${page}\n${footer(offset, offset + page.length, text)}`)) };
    },

    childInputs: (call, context) => ({
      model() {
        const asked = clip(String(call.args.summarise), 400);
        const instruction = `Summarise this text for the question: ${asked}\nCopy ids and numbers exactly.`;
        const caller = required(callingAgent(context), "an agent to read a result");
        return question(instruction, summarised(call, caller));
      },
    }),
  },
};

const summariser = ({ agent }: Loop): string => agent.context.model ?? agent.model;

function storedText({ args }: InnerCall, context: RunContext): string | undefined {
  const value = context.find(String(args.handle).trim());
  return value === undefined ? undefined : textOf(value);
}

/**
 * Returns the part of the stored text to summarise: as much from `offset` as the model can read.
 */
function summarised(call: InnerCall, caller: Loop): string {
  const text = storedText(call, caller.context) ?? "";
  return head(text.slice(Number(call.args.offset ?? 0)), boundOf(caller, summariser(caller)) - 700);
}

const footer = (from: number, to: number, text: string): string =>
  `[Characters ${from} to ${to} of ${text.length}.${to < text.length ? ` Next offset: ${to}.` : ""}]`;

function search(text: string, wanted: string, offset: number, maxBytes: number): string {
  const literal = wanted.slice(0, 200).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(literal, "gi");
  pattern.lastIndex = offset;
  let found = "";
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const from = Math.max(0, match.index - AROUND_CHARS);
    pattern.lastIndex += AROUND_CHARS;
    const more = `${found}At ${from}: ${text.slice(from, pattern.lastIndex).toWellFormed()}\n`;
    if (found && head(more, maxBytes) !== more) return `${found}[More from offset ${match.index}.]`;
    found = more;
  }
  return found || "Nothing matches.";
}
