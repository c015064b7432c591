import { compactionOf, planCompaction } from "../harness/context/plan.ts";
import type { RecallSpec } from "../harness/context/recall.ts";
import { goalOf, partsOf, SUMMARY_LAYERS } from "../harness/context/transcript.ts";
import { promptOf, roomOf } from "../harness/context/window.ts";
import { failed } from "../run/events.ts";
import type { Intent } from "../run/kind.ts";
import type { Ref } from "../run/values.ts";
import { clip, jsonBytes, textOf } from "../util/text.ts";
import { noticeOf } from "./notice.ts";
import { windowOf } from "./prompt.ts";
import { askSideQuery, sideAnswerTo } from "./side-query.ts";
import type { Loop } from "./state.ts";

const SUMMARY_BYTES = 3000;
const KEEP =
  "Keep what was asked, found, decided and done, and what is still open. Copy names, numbers and ids exactly. Write at most 200 words, and nothing else.";

/**
 * Compacts the transcript if the prompt would be over its bound. If the summariser fails, the
 * compaction goes ahead without a summary.
 */
export function makeRoom(loop: Loop): Intent | undefined {
  const window = windowOf(loop, noticeOf(loop));
  const needed = planCompaction(window);
  if (needed === "fits") return undefined;
  if (needed === "impossible") {
    const message = `The instructions, tools and input of ${loop.spec.name} do not fit in a prompt of ${window.boundBytes} bytes. Raise context.maxTokens, or the model's contextTokens.`;
    return { end: failed("model", message) };
  }

  // Entries that were copied from the conversation are summarised on their own, so that other
  // agents can share the summary.
  const copied = copiedEntries(loop);
  const plan =
    copied > 0 && copied < needed.drop ? { drop: copied, digestBytes: needed.digestBytes } : needed;
  const { strategy, model } = loop.agent.context;
  const { summaries } = loop.transcript;
  if (strategy !== "window" && plan.drop > 0) {
    if (!sideAnswerTo(loop, "summary")) {
      const instruction = `Summarise this part of a conversation. ${KEEP}`;
      return askSideQuery(loop, { purpose: "summary", model, instruction, entries: plan.drop });
    }
    if (
      summaries.length >= SUMMARY_LAYERS &&
      written(loop, "summary") &&
      !sideAnswerTo(loop, "merge")
    ) {
      const oldest = summaries.slice(0, 2).map(({ text }) => textOf(loop.context.read(text)));
      const instruction = [`Merge these two summaries into one. ${KEEP}`, ...oldest].join("\n\n");
      return askSideQuery(loop, { purpose: "merge", model, instruction, entries: 0 });
    }
  }
  const compaction = compactionOf(window, plan, strategy === "recall");
  const texts = { summary: written(loop, "summary"), merged: written(loop, "merge") };
  const isShared = (copied > 0 && texts.summary !== undefined) || undefined;
  return { note: { type: "context.compacted", ...compaction, ...texts, isShared } };
}

/** How many of the first entries are copies of the conversation's, counting the note of its writes. */
function copiedEntries({ privateTranscript, startSeq }: Loop): number {
  const entries = privateTranscript?.entries ?? [];
  const last = entries.findLastIndex(({ seq }) => seq < startSeq);
  return last < 0 ? 0 : last + (entries[last + 1]?.role === "note" ? 2 : 1);
}

function written(loop: Loop, purpose: string): Ref | undefined {
  const text = sideAnswerTo(loop, purpose)?.text.trim();
  return text ? loop.context.keep(clip(text, SUMMARY_BYTES)) : undefined;
}

const OVERFLOW_RETRIES = 4;
const LOWERED_SHARE = 0.6;
const LEAST_ROOM_BYTES = 1200;

/**
 * Answers a provider's overflow error by lowering the prompt's bound to well under what was sent.
 * Returns nothing once that has been tried too often.
 */
export function lowerBound(loop: Loop): Intent | undefined {
  if (loop.overflows > OVERFLOW_RETRIES) return undefined;
  const window = windowOf(loop);
  const { system, messages } = promptOf(window);
  const usedBytes = jsonBytes([system, messages]) - jsonBytes(window.instructions);
  const room = Math.max(Math.floor(usedBytes * LOWERED_SHARE), LEAST_ROOM_BYTES);
  const boundBytes = window.boundBytes - Math.max(0, roomOf(window) - room);
  return { note: { type: "context.squeezed", boundBytes } };
}

/** Starts a search of the compacted entries for passages about the goal and the latest step. */
export function recall({ agent, transcript, recalled, rounds, context }: Loop): Intent | undefined {
  const { strategy, embedding } = agent.context;
  if (strategy !== "recall" || transcript.archives.length === 0) return undefined;
  if (recalled?.round === rounds) return undefined;
  const query = [...new Set([goalOf(transcript) ?? [], transcript.entries.slice(-1)].flat())]
    .flatMap((entry) => partsOf(entry, context))
    .map(([, value]) => clip(textOf(value), 400));
  const input = context.keep(clip(query.join("\n"), 1600));
  const spec: RecallSpec = { kind: "recall", name: "recall", input, model: embedding };
  return { start: spec };
}
