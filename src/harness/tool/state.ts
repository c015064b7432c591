import type { Usage } from "../../run/budget.ts";
import {
  type Answer,
  type Ask,
  type CallEnd,
  done,
  failed,
  type Outcome,
  type Spec,
} from "../../run/events.ts";
import type { FoldContext, Signal } from "../../run/kind.ts";
import { NOTHING, type Ref } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import { backoffMs, type RetryHint } from "../../util/backoff.ts";
import { canonical, isObject, type Json } from "../../util/json.ts";
import { textOf } from "../../util/text.ts";
import type { HarnessContext } from "../run-context.ts";
import { recordCall } from "./call-log.ts";
import type { Effect, InnerCall } from "./tool.ts";

export type Returned = RetryHint &
  (
    | { verdict: "ok"; result: Ref; text?: Ref }
    | { verdict: "pending" }
    | { verdict: "refused" | "busy" | "unknown"; error: string }
  );

declare module "../../run/events.ts" {
  interface EventMap {
    /**
     * Each attempt begins with this event. A tool that works within the task reserves nothing, and
     * is charged at once.
     */
    "tool.started": { tool: string; callId: string; args: Ref; effect: Effect } & (
      | { reserved: Partial<Usage> }
      | { usage: Partial<Usage> }
    );
    "tool.returned": CallEnd & { tool: string } & Returned;
    "tool.overdue": { error?: string };
    "tool.calledBack": { tool?: string; args?: Ref } & ({ result: Ref } | { error: string });
    "fact.pinned": { fact: string };
  }
  interface Kinds {
    tool: { spec: ToolSpec; input: ToolCaller; output: Json };
  }
}

/** What a tool that works within the task may know of its caller. The loop's layer fills it in. */
// biome-ignore lint/suspicious/noEmptyInterface: this layer does not know of agents
export interface ToolCaller {}

/** One call to a tool, with all its attempts. `input` holds the arguments. */
export interface ToolSpec extends Spec {
  kind: "tool";
  tool: string;
  input: Ref;
  /** The call's position among those of its round. It is absent if no agent made the call. */
  position?: number;
  why?: string;
  /** Why the caller refuses this call. If this is set, the call fails without being sent. */
  refusal?: string;
  /**
   * The call may ask for approval at once, but is sent only after its earlier siblings have ended.
   */
  inOrder?: true;
  /**
   * The call finds out whether its parent's write happened, so it needs no permission, approval or
   * budget.
   */
  verifying?: true;
  /** For a fallback, the names of the tools that failed before it. They are not tried again. */
  after?: string[];
  /** The call takes back what was done under this path. */
  undoes?: string;
}

export type Phase =
  | { is: "unsent" }
  | { is: "out" }
  | { is: "pending"; since: number }
  /** `retryAt` is absent where trying again cannot help. */
  | { is: "failed"; error: string; retryAt?: number }
  /** Staff have answered the outcome ask with `retry`, so the call is to be sent again. */
  | { is: "resend" }
  | { is: "settled"; outcome: Outcome };

export interface ToolState extends Omit<InnerCall, "args" | "position"> {
  spec: ToolSpec;
  args: Ref;
  startSeq: number;
  /** The approvals that it has been given. */
  approved: Ask[];
  /** Staff changed the arguments when they approved. */
  isEdited?: boolean;
  /** The user's own program was asked for its result. */
  isUsersWord?: true;
  /** The task is a fork, and the call had its result already in the original. */
  isInherited?: true;
  /**
   * The tool's effect, as the latest attempt recorded it. It is absent before the first attempt.
   */
  effect?: Effect;
  attempts: number;
  /** The `seq` of the latest attempt that followed none in doubt. */
  sentSeq?: number;
  phase: Phase;
  /** Some attempt may have had its effect. A later attempt that is refused does not clear this. */
  doubt: boolean;
  /** What `verify` said since the last attempt. */
  verification?: Ref;
  /** What the tool said in words beside its result. */
  text?: Ref;
  /** How the children that its checks started have ended, by their kind. */
  checks: Record<string, Outcome>;
}

export const initTool = (spec: ToolSpec, { seq }: FoldContext): ToolState => ({
  spec,
  startSeq: seq,
  approved: [],
  checks: {},
  args: spec.input,
  attempts: 0,
  phase: { is: "unsent" },
  doubt: false,
  answer: undefined,
  child: undefined,
});

/** The state of a run, if it is a tool's. */
export const toolStateOf = (run: { spec: Spec; state: unknown }): ToolState | undefined =>
  run.spec.kind === "tool" ? (run.state as ToolState) : undefined;

export const writesUnderWay = (writing: HarnessContext["writing"]): ToolState[] =>
  [...writing].flatMap((run) => toolStateOf(run) ?? []);

export const hasEffect = ({ effect }: ToolState): boolean => (effect ?? "read") !== "read";

export function foldTool(
  state: ToolState,
  signal: Signal,
  context: FoldContext<HarnessContext>,
): void {
  if (signal.type === "run.ended") {
    if (!state.spec.verifying && signal.callId) recordCall(context, state, signal);
    return;
  }

  if (signal.type === "forked" && state.phase.is === "settled") state.isInherited = true;
  // The first result settles the call, so any later one, such as a late callback, is ignored.
  if (state.phase.is === "settled") return;
  switch (signal.type) {
    case "tool.started":
      state.effect = signal.effect;
      state.args = signal.args;
      state.attempts++;
      if (!state.doubt) state.sentSeq = signal.seq;
      state.phase = { is: "out" };
      state.verification = undefined;
      state.answer = undefined;
      break;
    case "tool.returned":
      foldAttempt(state, signal, signal.at);
      break;
    case "call.interrupted":
      foldAttempt(state, { verdict: "unknown", error: "A restart interrupted it." }, signal.at);
      break;
    case "tool.overdue":
      state.doubt = hasEffect(state);
      state.phase = { is: "failed", error: signal.error ?? "Its callback did not come." };
      break;
    case "tool.calledBack":
      settle(state, "result" in signal ? done(signal.result) : failed("tool", signal.error));
      break;
    case "answered":
      foldAnswer(state, signal.ask, signal.answer, context);
      break;
    case "child.ended":
      // Before an attempt, a child is a check unless it is a fallback or finds out what happened.
      if (state.phase.is !== "out" && signal.spec.kind !== "tool")
        state.checks[signal.spec.kind] = signal.outcome;
      else if (state.doubt) state.verification = signal.outcome.output;
      else state.child = signal.outcome;
      break;
    case "fact.pinned":
      context.shared.pins.push({
        seq: signal.seq,
        path: required(signal.path, "the path of a pin"),
        text: signal.fact,
      });
      break;
    case "forked":
      if (state.attempts === 0 || hasEffect(state)) {
        Object.assign(state, {
          approved: [],
          checks: {},
          attempts: 0,
          phase: { is: "unsent" },
        });
      }
      break;
  }
  foldVerification(state, context);
}

function settle(state: ToolState, outcome: Outcome): void {
  state.phase = { is: "settled", outcome };
  state.doubt = false;
}

function foldAttempt(state: ToolState, returned: Returned, at: number): void {
  if (returned.verdict === "ok") {
    state.text = returned.text;
    settle(state, done(returned.result));
  } else if (returned.verdict === "pending") {
    state.phase = { is: "pending", since: at };
  } else {
    const retryAt =
      returned.verdict === "refused" ? undefined : at + backoffMs(state.attempts, returned);
    state.phase = { is: "failed", error: returned.error, retryAt };
    state.doubt ||= returned.verdict === "unknown" && hasEffect(state);
  }
}

/**
 * Clears the doubt if `verify` said `happened: false`. That means that the write did not and will
 * not happen, so it is safe to send again.
 */
function foldVerification(state: ToolState, context: FoldContext): void {
  if (state.verification === undefined || state.phase.is !== "failed" || !state.doubt) return;
  const found = context.read(state.verification);
  if (isObject(found) && found.happened === false) {
    state.doubt = false;
    state.phase.retryAt ??= 0;
  }
}

function foldAnswer(state: ToolState, ask: Ask, answer: Answer, context: FoldContext): void {
  const note = answer.note ?? (answer.said && textOf(context.read(answer.said)));
  const because = note ? ` They said: ${note}` : "";
  switch (answer.decision) {
    case "approve":
      if (answer.value !== undefined && canonical(answer.value) !== canonical(ask.args)) {
        // Whoever approved before has not seen these arguments.
        Object.assign(state, { args: answer.value, isEdited: true, approved: [] });
      }
      state.approved.push(ask);
      break;
    case "reject":
      settle(
        state,
        failed("denied", `${refusalBy(answer)}, so it was not made.${answer.by ? because : ""}`),
      );
      break;
    case "happened":
      settle(state, done(answer.value ?? NOTHING));
      break;
    case "failed":
      settle(state, failed("tool", `Staff found that this call failed.${because}`));
      break;
    case "retry":
      state.phase = { is: "resend" };
      break;
    default:
      state.answer = answer;
      if (ask.kind === "client") state.isUsersWord = true;
  }
}

/** Staff may reject an approval that was for the user, and the model is told who really did. */
function refusalBy({ by, author, why }: Answer): string {
  if (!by) return why ?? "Nobody approved this call in time";
  return `${author === "user" ? "The user" : "Staff"} did not approve this call`;
}
