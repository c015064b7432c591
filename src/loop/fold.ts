// How events change an agent's state, and what they add to its transcript.

import {
  type CallResult,
  compact,
  emptyTranscript,
  goalOf,
  keepToBound,
  type SpokenEntry,
  shownEntries,
  type Transcript,
} from "../harness/context/transcript.ts";
import { type ModelSpec, OVERFLOW } from "../harness/model/run.ts";
import { describeWrites, standingWrites, withWrites } from "../harness/tool/call-log.ts";
import type { ToolSpec } from "../harness/tool/state.ts";
import { type Event, failed, isKind, type Outcome, outputOf } from "../run/events.ts";
import type { ChildEnded, FoldContext, Signal } from "../run/kind.ts";
import { isWithin } from "../run/tree.ts";
import { required } from "../util/assert.ts";
import { canonical } from "../util/json.ts";
import { noProgress, recordRound } from "./brakes.ts";
import type { LoopContext } from "./config.ts";
import type { Round } from "./state.ts";
import { type AgentSpec, type AgentState, ROUND, transcriptOf } from "./state.ts";
import { recordOpenDialogue, recordStep, recordWaitingStep } from "./steps.ts";

type Context = FoldContext<LoopContext>;

export function initAgent(spec: AgentSpec, context: Context): AgentState {
  return {
    spec,
    startSeq: context.seq,
    privateTranscript: spec.history === "own" ? undefined : firstTranscript(spec, context),
    rounds: 0,
    roundCost: {},
    isCompacted: false,
    calls: [],
    text: "",
    sideAnswers: [],
    progress: noProgress(),
    rejections: 0,
    hasEnough: false,
    overflows: 0,
  };
}

/**
 * Builds an agent's own transcript. It has the input and, for an agent with history, the
 * conversation and the writes that came before.
 */
function firstTranscript({ history, input }: AgentSpec, context: Context): Transcript {
  const { shared, seq } = context;
  const transcript = history ? structuredClone(shared.conversation) : emptyTranscript();
  const { entries } = transcript;
  const last = entries.at(-1);
  const isSaidAlready = last?.role === "user" && canonical(last.content) === canonical(input);
  // An agent that is given the user's message as it came gets the files and the context that came with it.
  const goal = goalOf(shared.conversation);
  const isUserInput = goal?.role === "user" && canonical(goal.content) === canonical(input);
  if (!isSaidAlready) {
    entries.push({
      role: "user",
      seq,
      content: input,
      files: isUserInput ? goal.files : undefined,
      context: isUserInput ? goal.context : undefined,
    });
  }
  const writes = history && describeWrites(standingWrites(context), context);
  if (writes) entries.splice(-1, 0, { role: "note", seq, content: context.keep(writes) });
  return { ...transcript, goal: entries.at(-1)?.seq, pins: shared.pins.length };
}

export function foldAgent(state: AgentState, signal: Signal, context: Context): void {
  const { latest } = state;
  const { seq } = context;
  const transcript = transcriptOf(state, context);
  switch (signal.type) {
    case "child.started":
      if (isKind(signal.spec, "tool") && latest) latest.started++;
      if (isKind(signal.spec, "model") && signal.spec.name === ROUND) {
        recordPrompt(state, signal.spec, transcript);
      }
      break;
    case "child.ended":
      foldChild(state, signal, context);
      break;
    case "answer.rejected": {
      state.rejections++;
      if (latest) reject(latest, transcript, context);
      const content = context.keep(`Your answer was not accepted. ${signal.reason}`);
      transcript.entries.push({ role: "note", seq, content });
      break;
    }
    case "speech.passed":
      if (latest) accept(latest, state, context);
      break;
    case "agent.hadEnough":
      state.hasEnough = true;
      break;
    case "context.squeezed":
      state.failure = undefined;
      state.boundBytes = signal.boundBytes;
      break;
    case "context.compacted":
      foldCompaction(state, signal, context);
      break;
    case "answered":
      // Staff have answered the ask about a lack of progress, so those counts start again from
      // zero.
      if (["repeats", "staleRounds"].some((code) => code === signal.ask.reason?.code)) {
        state.progress = noProgress();
      }
      break;
    case "run.suspended":
      if (!latest?.results.includes(null)) break;
      recordWaitingStep(latest, transcript, context);
      recordOpenDialogue(latest, state.calls, transcript, context);
      break;
    case "run.ended":
      if (latest?.results.includes(null)) recordStep(latest, transcript, context);
      if (latest?.isUnchecked)
        transcript.entries.push({ role: "note", seq, content: context.keep(NOT_SHOWN) });
      // The answer came through a call, as after a hand-off. Later turns must see it as an answer.
      if (signal.status === "done" && latest?.started) {
        transcript.entries.push({ role: "answer", seq, content: signal.output });
      }
      break;
  }
}

function accept(round: Round, state: AgentState, { read }: Context): void {
  const { text } = read(round.reply);
  if (text.trim()) state.text = text;
  delete round.isUnchecked;
}

const NOT_SHOWN = "[Note to the assistant. Your last reply was never shown to the user.]";
const NOT_MADE = failed("forbidden", "The call was not made.");

/** The calls of a reply that is rejected are never started, but each needs a result in the prompt. */
function reject(round: Round, transcript: Transcript, context: Context): void {
  const results = round.results.map(() => NOT_MADE);
  if (results.length > 0) recordStep({ ...round, results }, transcript, context);
  Object.assign(round, { rejected: true, results: [], ended: [] });
  delete round.isUnchecked;
}

/**
 * Stores this round's notice and bound in the transcript, so that later prompts repeat this one
 * exactly and the provider's cache still hits.
 */
function recordPrompt(
  { boundBytes }: AgentState,
  { notice }: ModelSpec,
  transcript: Transcript,
): void {
  const last = shownEntries(transcript).at(-1);
  // An undefined key would be lost in a snapshot, and so change the order of the entry's keys. An
  // archive is named by its text, so a replay would then find a difference.
  if (last && notice) last.notice = notice;
  else delete last?.notice;
  if (boundBytes) keepToBound(transcript, boundBytes);
}

function foldCompaction(
  state: AgentState,
  event: Event<"context.compacted">,
  context: Context,
): void {
  const { conversation, pins } = context.shared;
  const transcript = transcriptOf(state, context);
  const copied = transcript.entries.slice(0, event.drop).filter(({ seq }) => seq < state.startSeq);
  // An agent that runs beside this one may have compacted the conversation first.
  if (event.isShared && copied[0]?.seq === conversation.entries[0]?.seq) {
    const ofConversation = { ...event, drop: copied.length, boundBytes: undefined };
    compact(conversation, ofConversation, pins.length, context);
  }
  compact(transcript, event, pins.length, context);

  state.isCompacted = true;
  state.sideAnswers = state.sideAnswers.filter(
    ({ purpose }) => purpose !== "summary" && purpose !== "merge",
  );
}

function foldChild(state: AgentState, ended: ChildEnded, context: Context): void {
  const { spec, outcome } = ended;
  const round = state.rounds;
  if (isKind(spec, "tool")) {
    foldCall(state, spec, ended, context);
  } else if (isKind(spec, "recall")) {
    state.recalled = { round, passages: outputOf(ended, "recall") ?? context.keep([]) };
  } else if (spec.name === ROUND && isKind(spec, "model")) {
    foldRound(state, spec, ended, context);
  } else if (isKind(spec, "model")) {
    const reply = outputOf(ended, "model");
    const text = reply && !outcome.reason ? context.read(reply).text : "";
    state.sideAnswers.push({ purpose: spec.name, round, text, failure: outcome.reason });
  }
}

function foldRound(state: AgentState, spec: ModelSpec, ended: ChildEnded, context: Context): void {
  const { outcome, spent, workMs } = ended;
  const tokens = spent.inputTokens + spent.outputTokens;
  state.roundCost = { tokens, costUsd: spent.costUsd, seconds: workMs / 1000 };
  state.failure = outcome.reason;
  state.overflows = outcome.reason?.code === OVERFLOW ? state.overflows + 1 : 0;
  // A round that was cancelled still has the text that the user saw.
  const reply = outputOf(ended, "model");
  if (!reply) return;

  const { calls } = context.read(reply);
  const none = (): null[] => calls.map(() => null);
  state.latest = { reply, started: 0, results: none(), ended: none(), rejected: false };
  if (spec.isChecked) state.latest.isUnchecked = true;
  else accept(state.latest, state, context);
  state.isCompacted = false;
  state.rounds++;
  if (calls.length === 0) recordStep(state.latest, transcriptOf(state, context), context);
}

function foldCall(state: AgentState, spec: ToolSpec, ended: ChildEnded, context: Context): void {
  const { shared } = context;
  const { outcome, path } = ended;
  const latest = required(state.latest, "a round for the call");
  const position = required(spec.position, "the call's position in its round");
  const transcript = transcriptOf(state, context);
  // The tool's run has just put the call at the end of the log.
  const record = required(shared.calls.at(-1), "the call's record");

  // A sub-agent may have written before it failed or was cancelled, and may have added pins.
  const result: CallResult = outcome.reason
    ? { ...outcome, reason: withWrites(outcome.reason, path, context) }
    : { ...outcome, text: record.text };
  if (record.isEdited) result.args = record.args;
  result.dialogue = dialogueDuring(path, outcome, context);
  if (shared.pins.some((pin) => pin.seq > state.startSeq && pin.path.startsWith(`${path}/`))) {
    transcript.pins = shared.pins.length;
  }
  if (record.ok && !transcript.called.includes(record.tool)) transcript.called.push(record.tool);

  state.calls.push(record);
  latest.ended[position] = record;
  latest.results[position] = result;
  if (latest.results.includes(null)) return;
  recordStep(latest, transcript, context);
  recordRound(state.progress, latest, context);
}

/**
 * Returns what was asked and answered during a call, or nothing if the call's outcome already gives
 * the user's words.
 */
function dialogueDuring(
  path: string,
  outcome: Outcome,
  { shared }: Context,
): SpokenEntry[] | undefined {
  const within = shared.dialogue.filter((said) => isWithin(said.path, path));
  const isQuoted = outcome.status === "done" || outcome.reason.code === "denied";
  const isNews = within.some(
    ({ entry, path: at }) =>
      entry.role === "user" &&
      (at !== path || !isQuoted || entry.isByStaff || entry.files || entry.context !== undefined),
  );
  return isNews ? within.map(({ entry }) => ({ ...entry })) : undefined;
}
