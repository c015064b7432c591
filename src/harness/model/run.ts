import { type CallEnd, type CallStart, done, failed, type Spec } from "../../run/events.ts";
import type { Intent, Kind } from "../../run/kind.ts";
import { NOTHING, type Ref } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import { backoffMs, type RetryHint } from "../../util/backoff.ts";
import { LIMITS } from "../../util/limits.ts";
import { paragraphs } from "../../util/text.ts";
import type { Model } from "../config.ts";
import type { HarnessContext, HarnessIo } from "../run-context.ts";
import { attemptModel } from "./attempt.ts";
import { bytesPerToken, tokensOfFile } from "./estimate.ts";
import type { Fault } from "./faults.ts";
import { filesIn, withFilesWhere, withFittingFiles } from "./files.ts";
import { measure } from "./measure.ts";
import { needOf } from "./price.ts";
import { type Prompt, type Reply, WRAPPING_BYTES } from "./prompt.ts";
import { chooseModel } from "./route.ts";
import { usualOutputTokens } from "./thinking.ts";

export interface ModelFinished extends RetryHint {
  model: string;
  ok: boolean;
  /** After a cancel, this is the part of the reply that was shown. */
  reply?: Ref<Reply>;
  fault?: Fault;
  /** Troika ended the attempt, as for a cancel, so its fault is not the model's. */
  isAborted?: true;
  /** The reply's text was streamed to the user, and is not withdrawn. */
  shown?: true;
  /** The provider's own account of the usage. Absent where `usage` is an estimate. */
  reported?: Ref;
}

declare module "../../run/events.ts" {
  interface EventMap {
    "model.started": CallStart & { model: string; promptHash: string };
    "model.finished": CallEnd & ModelFinished;
  }
  interface Kinds {
    model: { spec: ModelSpec; input: Prompt; output: Reply };
  }
}

/** One reply from a model. Its parent works out the prompt. */
export interface ModelSpec extends Spec {
  kind: "model";
  /** The name of a model or of a route. */
  model: string;
  stream?: true;
  explain?: true;
  /** A cap on output below the model's own, which thinking cannot raise. */
  maxOutputTokens?: number;
}

/** The code of a failure that a shorter prompt may mend. */
export const OVERFLOW = "overflow";

/** The output cap is multiplied by this when a model has used it up on thinking. */
const ENLARGEMENT = 4;

interface State {
  spec: ModelSpec;
  /** The models tried so far. The last is the present one, and the fields below are about it. */
  tried: string[];
  failures: number;
  /** When the model first throttled this run. */
  throttledAt?: number;
  /** The tokens that the latest attempt reserved. */
  inputTokens: number;
  outputTokens: number;
  /** The highest output cap that the model has used up on thinking, or 0. */
  outgrown: number;
  /** The provider has refused the model's signed thinking, so no more of it is sent. */
  isUnsigned: boolean;
  /** How often the provider has refused a prompt with files, and which are now only named. */
  detachments: number;
  withheld?: string[];
  last?: ModelFinished & { at: number };
}

const untried = (): Omit<State, "spec" | "tried"> => ({
  failures: 0,
  throttledAt: undefined,
  inputTokens: 0,
  outputTokens: 0,
  outgrown: 0,
  isUnsigned: false,
  detachments: 0,
  withheld: undefined,
});

export const modelRun: Kind<ModelSpec, State, HarnessContext> = {
  init: (spec) => ({ spec, tried: [], ...untried() }),

  fold(state, signal, { shared }) {
    if (signal.type === "model.started") {
      if (state.tried.at(-1) === signal.model) {
        state.isUnsigned ||= state.last?.fault?.remedy === "unsign";
      } else {
        state.tried.push(signal.model);
        Object.assign(state, untried());
      }
      state.inputTokens = signal.reserved.inputTokens ?? 0;
      state.outputTokens = signal.reserved.outputTokens ?? 0;
      state.last = undefined;
    } else if (signal.type === "model.finished") {
      const remedy = signal.fault?.remedy;
      const key = `models.${signal.model}`;
      state.last = signal;
      if (remedy === "retry" || remedy === "wait") state.failures++;
      if (remedy === "wait") state.throttledAt ??= signal.at;
      if (remedy === "detach") {
        state.detachments++;
        state.withheld = signal.fault?.withhold;
      }
      if (remedy === "enlarge") state.outgrown = Math.max(state.outgrown, state.outputTokens);
      // Later rounds begin with the cap that was enough, and do not pay to find it again.
      if (signal.ok && state.outgrown > 0) shared.outputCaps[key] = state.outputTokens;
      // Files are blamed only now, since a request that fails without them too had another fault.
      if (signal.ok && state.withheld) {
        shared.refusedFiles[key] = [...(shared.refusedFiles[key] ?? []), ...state.withheld];
      }
    }
  },

  next(state, context) {
    if (context.occupied) return undefined;
    const { spec, tried, last } = state;
    // An attempt that a crash interrupted is not counted as a failure here, because the task's
    // crash counter bounds those.
    if (!last) return attemptOn(tried.at(-1) ?? chooseModel(spec.model, context), state, context);
    if (!last.fault) return { end: done(last.reply ?? NOTHING) };

    const message = `${last.model}: ${last.fault.message}`;
    if (last.fault.remedy === "compact") return { end: failed(OVERFLOW, message) };
    const model = modelFor(last.model, spec, context);
    const chosen = model?.fallback && chooseModel(model.fallback, context);
    const fallback = chosen && !tried.includes(chosen) ? chosen : undefined;

    const delayMs = model && retryDelayMs(state, last, model, Boolean(fallback));
    if (delayMs !== undefined) {
      const retryAt = last.at + delayMs;
      return context.now < retryAt ? { until: retryAt } : attemptOn(last.model, state, context);
    }
    if (fallback) return attemptOn(fallback, state, context);
    const wasEnlarged = state.outgrown > 0 && last.fault.remedy !== "enlarge";
    const cause = wasEnlarged && "Its thinking had outgrown the cap. Set maxOutputTokens.";
    return { end: failed("model", paragraphs(message, cause)) };
  },

  partial: ({ last }) => last?.reply ?? NOTHING,
};

function modelFor(name: string, spec: ModelSpec, { config }: HarnessContext): Model | undefined {
  const model = config.models[name];
  if (!model || !spec.maxOutputTokens) return model;
  const maxOutputTokens = Math.min(spec.maxOutputTokens, model.maxOutputTokens ?? Infinity);
  return { ...model, maxOutputTokens };
}

/** Returns how long to wait before asking the same model again, or nothing to give up on it. */
function retryDelayMs(
  state: State,
  last: ModelFinished & { at: number },
  model: Model,
  hasFallback: boolean,
): number | undefined {
  const { failures, throttledAt = last.at, outgrown } = state;
  const remedy = last.fault?.remedy;
  if (remedy === "switch") return undefined;
  if (remedy === "detach") return 0;
  if (remedy === "unsign") return state.isUnsigned ? undefined : 0;
  if (remedy === "enlarge") {
    // This also retries when a budget kept the cap low, so that the run then ends at the budget's
    // limit and not with a model error.
    return outgrown < mostOutputTokens(model, state.inputTokens) ? 0 : undefined;
  }
  const isWaitedOut = remedy === "wait" && !hasFallback && model.retries > 0;
  if (isWaitedOut && last.at - throttledAt < LIMITS.throttledMs) {
    // The wait grows fourfold, since each throttled attempt counts against `modelCalls`.
    return backoffMs(2 * failures - 1, last, LIMITS.throttledMs / 2);
  }
  return failures <= model.retries ? backoffMs(failures, last) : undefined;
}

/** The config's cap on output, or else as much as fits beside the prompt. */
function mostOutputTokens(model: Model, inputTokens: number): number {
  const room = Math.min(model.contextTokens - inputTokens, LIMITS.mostOutputTokens);
  return model.maxOutputTokens ?? Math.max(room, usualOutputTokens(model));
}

function attemptOn(name: string, state: State, context: HarnessContext): Intent {
  const model = modelFor(name, state.spec, context);
  if (!model) return { end: failed("model", `The config has no model "${name}".`) };
  const { spec, outgrown, isUnsigned, detachments, withheld, last } =
    state.tried.at(-1) === name ? state : { ...state, ...untried(), last: undefined };
  const whole = required(context.inputOf("model"), "a prompt from the parent run");
  const withAllFiles = withFittingFiles(
    whole,
    model,
    context.shared.refusedFiles[`models.${name}`],
  );
  const prompt = withFilesWhere(withAllFiles, ({ id }) =>
    withheld ? !withheld.includes(id) : detachments === 0,
  );
  const { hash: promptHash, bytes } = measure(prompt, [model.model, model.params]);
  const wrappings = prompt.messages.length + prompt.tools.length;
  const textTokens = Math.ceil((bytes + (wrappings * WRAPPING_BYTES) / 2) / bytesPerToken(model));
  const inputTokens = filesIn(prompt).reduce(
    (sum, file) => sum + tokensOfFile(file, model),
    textTokens,
  );

  const wanted = Math.max(outgrown * ENLARGEMENT, context.shared.outputCaps[`models.${name}`] ?? 0);
  const usual = usualOutputTokens(model);
  const cap = Math.min(Math.max(usual, wanted), mostOutputTokens(model, inputTokens));
  const attempt = {
    name,
    model,
    spec,
    prompt,
    inputTokens,
    withAllFiles,
    detachments,
    isUnsigned: isUnsigned || last?.fault?.remedy === "unsign",
    context,
  };
  return {
    attempt: {
      started: { type: "model.started", model: name, promptHash },
      need: needOf(model, inputTokens, cap),
      gate: model.rate && `models.${name}`,
      prompt,
      perform: (io: HarnessIo) => attemptModel(attempt, io),
    },
  };
}
