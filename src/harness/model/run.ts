import { backoffMs, type RetryHint } from "../../run/backoff.ts";
import { type CallEnd, type CallStart, done, failed, type Spec } from "../../run/events.ts";
import type { Kind, Want } from "../../run/kind.ts";
import { NOTHING, type Ref } from "../../run/values.ts";
import type { HarnessIo, HarnessView } from "../view.ts";
import { attemptModel } from "./attempt.ts";
import type { Fault } from "./faults.ts";
import { measure } from "./measure.ts";
import { needOf } from "./price.ts";
import { estimateTokens, type Prompt, WRAPPING_BYTES } from "./prompt.ts";
import { chooseModel } from "./route.ts";

export interface ModelFinished extends RetryHint {
  model: string;
  ok: boolean;
  /** A `Reply`. After a cancel, the part of it that was shown. */
  reply?: Ref;
  fault?: Fault;
  /** The reply's text was streamed to the user, and stands. */
  shown?: true;
  /** The provider's own account of the usage. Absent where `usage` is an estimate. */
  reported?: Ref;
}

declare module "../../run/events.ts" {
  interface Facts {
    "model.started": CallStart & { model: string; promptHash: string };
    "model.finished": CallEnd & ModelFinished;
  }
}

/** One reply from a model. The parent lends the prompt, and gets a `Reply`. */
export interface ModelSpec extends Spec {
  kind: "model";
  /** A model or a route. */
  model: string;
  stream?: true;
  explain?: true;
}

/** The code of a failure that a shorter prompt may mend. */
export const OVERFLOW = "overflow";

interface State {
  spec: ModelSpec;
  /** The models tried so far. The last is the present one. */
  tried: string[];
  /** The present model's failed attempts. */
  failures: number;
  last?: ModelFinished & { at: number };
}

export const modelRun: Kind<ModelSpec, State, HarnessView> = {
  init: (spec) => ({ spec, tried: [], failures: 0 }),

  fold(state, signal) {
    if (signal.type === "model.started") {
      if (state.tried.at(-1) !== signal.model) {
        state.tried.push(signal.model);
        state.failures = 0;
      }
      state.last = undefined;
    } else if (signal.type === "model.finished") {
      state.last = signal;
      state.failures++;
    }
  },

  next({ spec, tried, failures, last }, view) {
    if (view.occupied) return undefined;
    // An attempt that a crash interrupted leaves no trace here: the crash counter bounds those.
    if (!last) return call(spec, tried.at(-1) ?? chooseModel(spec.model, view), view);
    if (!last.fault) return { end: done(last.reply ?? NOTHING) };

    const { remedy, message } = last.fault;
    const model = view.config.models[last.model];
    if (remedy === "compact") return { end: failed(OVERFLOW, `${last.model}: ${message}`) };
    if (remedy === "retry" && failures <= (model?.retries ?? 0)) {
      const retryAt = last.at + backoffMs(failures, last);
      return view.now < retryAt ? { until: retryAt } : call(spec, last.model, view);
    }
    const fallback = model?.fallback && chooseModel(model.fallback, view);
    if (fallback && !tried.includes(fallback)) return call(spec, fallback, view);
    return { end: failed("model", `${last.model}: ${message}`) };
  },

  partial: ({ last }) => last?.reply ?? NOTHING,
};

function call(spec: ModelSpec, name: string, view: HarnessView): Want {
  const model = view.config.models[name];
  if (!model) return { end: failed("model", `The config has no model "${name}".`) };
  const prompt = view.borrow<Prompt>();
  const { hash: promptHash, bytes } = measure(prompt, [model.model, model.params]);
  const wrappings = prompt.messages.length + prompt.tools.length;
  const inputTokens = estimateTokens(bytes + (wrappings * WRAPPING_BYTES) / 2);
  return {
    call: {
      started: { type: "model.started", model: name, promptHash },
      need: needOf(model, inputTokens),
      gate: model.rate && `models.${name}`,
      prompt,
      perform: (io: HarnessIo) =>
        attemptModel({ name, model, spec, prompt, inputTokens, view }, io),
    },
  };
}
