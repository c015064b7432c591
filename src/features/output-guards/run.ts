import type { HarnessContext, HarnessIo } from "../../harness/run-context.ts";
import type { AgentState } from "../../loop/state.ts";
import {
  type CallEnd,
  type CallStart,
  done,
  isKind,
  outputOf,
  type Spec,
} from "../../run/events.ts";
import type { Kind, Signal } from "../../run/kind.ts";
import type { Ref } from "../../run/values.ts";
import { required } from "../../util/assert.ts";

/** `input` holds the values that need a source. */
export interface SourcesSpec extends Spec {
  kind: "sources";
  input: Ref<string[]>;
}

declare module "../../run/events.ts" {
  interface EventMap {
    "sources.started": CallStart;
    "sources.finished": CallEnd & { ok: boolean; missing: Ref<string[]> };
  }
  interface Kinds {
    sources: { spec: SourcesSpec; input: undefined; output: string[] };
  }
}

declare module "../../loop/state.ts" {
  interface AgentState {
    /** The values of a round's reply that have no source, by the guard that asked. It is null if the search failed. */
    unsourced?: { round: number; byGuard: Record<string, Ref<string[]> | null> };
  }
}

/** Finds the values that have no source. That reads an index, so it is an attempt, and the journal keeps what it found. */
export const sourcesRun: Kind<
  SourcesSpec,
  { spec: SourcesSpec; missing?: Ref<string[]> },
  HarnessContext
> = {
  init: (spec) => ({ spec }),

  fold(state, signal) {
    if (signal.type === "sources.finished") state.missing = signal.missing;
  },

  next({ spec, missing }, context) {
    if (missing) return { end: done(missing) };
    if (context.occupied) return undefined;
    async function perform(io: HarnessIo) {
      const hasSource = required(io.grounds?.(), "the sources of a task that checks them");
      const found = io.read(spec.input).filter((value) => !hasSource(value, true));
      return {
        type: "sources.finished",
        ok: found.length === 0,
        missing: io.keep(found),
        usage: {},
      } as const;
    }
    return { attempt: { started: { type: "sources.started" }, perform } };
  },
};

export function foldSources(state: AgentState, signal: Signal): void {
  if (signal.type !== "child.ended" || !isKind(signal.spec, "sources")) return;
  if (state.unsourced?.round !== state.rounds)
    state.unsourced = { round: state.rounds, byGuard: {} };
  state.unsourced.byGuard[signal.spec.name] =
    (!signal.outcome.reason && outputOf(signal, "sources")) || null;
}
