import {
  compact,
  type Entry,
  emptyTranscript,
  replyOf,
  type Step,
  shownEntries,
  type Transcript,
} from "../harness/context/transcript.ts";
import type { Reply } from "../harness/model/prompt.ts";
import { type ModelSpec, OVERFLOW } from "../harness/model/run.ts";
import { type CallRecord, describeWrites, withWrites } from "../harness/tool/call-log.ts";
import type { ToolSpec } from "../harness/tool/state.ts";
import type { Left } from "../run/budget.ts";
import type { Outcome, Reason, Spec } from "../run/events.ts";
import { isKind, outputOf } from "../run/events.ts";
import type { ChildEnded, FoldContext, Intent, Signal } from "../run/kind.ts";
import type { Ref } from "../run/values.ts";
import type { Json } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { clip } from "../util/text.ts";
import { noProgress, type Progress, recordRound } from "./brakes.ts";
import type { Agent, LoopContext } from "./config.ts";

declare module "../run/events.ts" {
  interface Facts {
    "answer.rejected": { by: string; reason: string };
    "agent.hadEnough": object;
    /** The provider found the prompt too long, so the agent goes on under a lower bound. */
    "context.squeezed": { boundBytes: number };
  }
  interface Kinds {
    agent: { spec: AgentSpec; input: undefined; output: Json };
  }
}

declare module "../harness/model/run.ts" {
  interface ModelSpec {
    /** For a round: what the model is told at the end of its prompt. */
    notice?: Ref;
    /** For a side query: it is shown only this many of the oldest entries. */
    entries?: number;
  }
}

declare module "../harness/tool/state.ts" {
  interface ToolCaller {
    loop: Loop;
  }
}

export interface AgentSpec extends Spec {
  kind: "agent";
  input: Ref;
  /** `own`: it carries on the task's conversation. `copy`: it sees it. The default is neither. */
  history?: "own" | "copy";
  stream?: true;
  /** It only talks: it has no tools, no checks and no mode. */
  aside?: true;
}

/** The answer to a side question, or why there is none. */
export interface SideAnswer {
  purpose: string;
  /** How many rounds had passed. */
  round: number;
  text: string;
  failure?: Reason;
}

export type AgentCall = CallRecord & { isWrite: boolean };

export interface Round {
  step: Step;
  /** How many of its calls have started. */
  started: number;
  /** The calls that have ended, each in its position. */
  ended: AgentCall[];
  /** Its answer was sent back. */
  rejected: boolean;
}

export interface AgentState {
  spec: AgentSpec;
  transcript: Transcript;
  goal: Entry;
  rounds: number;
  /** What the latest round took, and so about what the next will. */
  roundCost: Pick<Left, "tokens" | "costUsd" | "seconds">;
  /** The prompt has been compacted since the latest round, and may have lost earlier notices. */
  isCompacted: boolean;
  latest?: Round;
  calls: AgentCall[];
  /** The last text that the model wrote. */
  text: string;
  sideAnswers: SideAnswer[];
  progress: Progress;
  rejections: number;
  hasEnough: boolean;
  recalled?: { round: number; passages: Ref };
  /** Why the last request for a round failed. */
  failure?: Reason;
  /** Overflows since the last round, and the bound that they led to. */
  overflows: number;
  boundBytes?: number;
}

/** An agent at one moment: what each step of the round is given. */
export interface Loop extends Readonly<AgentState> {
  agent: Agent;
  context: LoopContext;
}

/** The name of the child that asks the model for a round. */
export const ROUND = "round";

export function initAgent(spec: AgentSpec, context: FoldContext<LoopContext>): AgentState {
  const goal: Entry = { role: "user", turn: context.turn, content: spec.input };
  const transcript = transcriptFor(spec, context);
  transcript.entries.push(goal);
  return {
    spec,
    transcript,
    goal,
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

function transcriptFor({ history }: AgentSpec, context: FoldContext<LoopContext>): Transcript {
  const { conversation, facts, calls } = context.memory;
  if (history === "own") return conversation;
  if (!history) return emptyTranscript(facts.length);
  const copy = { ...structuredClone(conversation), facts: facts.length };
  const writes = describeWrites(calls.writes, context);
  if (writes)
    copy.entries.push({ role: "user", turn: context.turn, content: context.keep(writes) });
  return copy;
}

export function foldAgent(
  state: AgentState,
  signal: Signal,
  context: FoldContext<LoopContext>,
): void {
  const { transcript, latest } = state;
  switch (signal.type) {
    case "child.started":
      if (signal.spec.kind === "tool" && latest) latest.started++;
      if (isKind(signal.spec, "model") && signal.spec.name === ROUND) {
        fixPrompt(state, signal.spec);
      }
      break;
    case "child.ended":
      foldChild(state, signal, context);
      break;
    case "answer.rejected": {
      state.rejections++;
      if (latest) latest.rejected = true;
      const content = context.keep(`Your answer was not accepted. ${signal.reason}`);
      transcript.entries.push({ role: "user", turn: context.turn, content });
      break;
    }
    case "agent.hadEnough":
      state.hasEnough = true;
      break;
    case "context.squeezed":
      state.failure = undefined;
      state.boundBytes = signal.boundBytes;
      break;
    case "context.compacted":
      compact(transcript, signal, context.memory.facts.length, state.goal);
      state.isCompacted = true;
      state.sideAnswers = state.sideAnswers.filter(
        ({ purpose }) => purpose !== "summary" && purpose !== "merge",
      );
      break;
    case "answered":
      if (["repeats", "staleRounds"].includes(signal.ask.reason?.code ?? ""))
        state.progress = noProgress();
      break;
    case "run.ended":
      // The answer came through a call, as after a hand-off. Later turns must see it as an answer.
      if (signal.status === "done" && latest?.started) {
        transcript.entries.push({ role: "answer", turn: context.turn, content: signal.output });
      }
      break;
  }
}

/** Records in the transcript what this round's prompt has, so that later ones repeat it. */
function fixPrompt({ transcript, boundBytes }: AgentState, { notice }: ModelSpec): void {
  const entries = shownEntries(transcript);
  const last = entries.at(-1);
  if (last) last.notice = notice;
  if (boundBytes) for (const entry of entries) entry.boundBytes = boundBytes;
}

function foldChild(state: AgentState, ended: ChildEnded, context: FoldContext<LoopContext>): void {
  const { spec, outcome, path, spent, workMs } = ended;
  const reply = outputOf(ended, "model");
  const round = state.rounds;
  if (isKind(spec, "tool")) {
    foldCall(state, spec, outcome, path, context);
  } else if (spec.kind === "recall") {
    state.recalled = { round, passages: outcome.output };
  } else if (spec.kind === "model" && spec.name === ROUND) {
    const tokens = spent.inputTokens + spent.outputTokens;
    state.roundCost = { tokens, costUsd: spent.costUsd, seconds: workMs / 1000 };
    foldRound(state, outcome, reply, context);
  } else if (spec.kind === "model") {
    const text = reply && !outcome.reason ? context.read(reply).text : "";
    state.sideAnswers.push({ purpose: spec.name, round, text, failure: outcome.reason });
  }
}

function foldRound(
  state: AgentState,
  outcome: Outcome,
  reply: Ref<Reply> | undefined,
  context: FoldContext<LoopContext>,
): void {
  state.failure = outcome.reason;
  state.overflows = outcome.reason?.code === OVERFLOW ? state.overflows + 1 : 0;
  // A round that was cancelled still has the text that the user saw.
  if (!reply) return;
  const step: Step = { role: "assistant", turn: context.turn, reply, results: [] };
  const { text, calls } = replyOf(step, context);
  step.results = calls.map(() => null);
  state.transcript.entries.push(step);
  state.latest = { step, started: 0, ended: [], rejected: false };
  state.text = text.trim() ? text : state.text;
  state.isCompacted = false;
  state.rounds++;
}

function foldCall(
  state: AgentState,
  { position = 0, input }: ToolSpec,
  outcome: Outcome,
  path: string,
  context: FoldContext<LoopContext>,
): void {
  const { memory, turn } = context;
  const write = memory.calls.writes.at(-1);
  const isWrite = write?.path === path && write.turn === turn;
  const record = isWrite ? write : memory.calls.reads.at(-1);
  const { latest, transcript } = state;
  if (!latest || !record) return;

  const isEdited = JSON.stringify(record.args) !== JSON.stringify(input);
  // A sub-agent may have written before it failed or was cancelled, and may have pinned facts.
  const told = outcome.reason
    ? { ...outcome, reason: withWrites(outcome.reason, path, context) }
    : outcome;
  const args = isEdited ? record.args : undefined;
  latest.step.results[position] = { ...told, args, text: record.text };
  if (memory.facts.some((fact) => fact.turn === turn && fact.path.startsWith(`${path}/`)))
    transcript.facts = memory.facts.length;
  const call = { ...record, isWrite };
  state.calls.push(call);
  latest.ended[position] = call;
  if (record.ok && !transcript.called.includes(record.tool)) transcript.called.push(record.tool);
  if (latest.step.results.every(Boolean))
    recordRound(state.progress, latest.ended, latest.step, context);
}

/** Rejects the latest answer. The model is given the reason, and tries again. */
export const sendBack = (by: string, reason: string): Intent => ({
  note: { type: "answer.rejected", by, reason: clip(reason, LIMITS.quoteBytes) },
});
