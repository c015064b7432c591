import type { HarnessSettings } from "../../harness/config.ts";
import { addUsage, noUsage, type Usage } from "../../run/budget.ts";
import { type Event, isKind } from "../../run/events.ts";

export interface ModelTroubles {
  /** Attempts that failed, whether or not a later one made up for them. */
  modelFailures: number;
  /** Calls that a model gave up to its fallback. */
  fallbacks: number;
  /** Calls that were answered by a model with no price, and so count as costing nothing. */
  unpricedCalls: number;
}

export const noTroubles = (): ModelTroubles => ({
  modelFailures: 0,
  fallbacks: 0,
  unpricedCalls: 0,
});

/** What each model did in one turn, and the arms that routes gave that turn. */
export class ModelTally {
  readonly byName: Record<string, Usage & ModelTroubles> = Object.create(null);
  /** Whether each arm, named `ROUTE:MODEL`, is its route's baseline. */
  readonly arms = new Map<string, boolean>();
  readonly #config: HarnessSettings;
  /** By the path of each call: the model that it tried last, and the name that leads to its next. */
  readonly #calls = new Map<string | undefined, { tried?: string; next?: string }>();

  constructor(config: HarnessSettings) {
    this.#config = config;
  }

  add(event: Event): void {
    if (event.type === "run.started" && isKind(event.run, "model")) {
      this.#calls.set(event.path, { next: event.run.model });
    }
    if (event.type === "model.started") this.#noteAttempt(event);
    if (!("usage" in event && "model" in event && event.model)) return;
    const own = this.#of(event.model);
    addUsage(own, event.usage);
    if (event.type !== "model.finished" || event.isAborted) return;
    if (event.fault) own.modelFailures++;
    else if (!this.#config.models[event.model]?.price) own.unpricedCalls++;
  }

  #noteAttempt({ path, model }: Event<"model.started">): void {
    const { tried, next = "" } = this.#calls.get(path) ?? {};
    if (tried === model) return;
    if (tried) this.#of(tried).fallbacks++;
    const route = this.#config.routes[next];
    const baseline = route && (route.baseline ?? Object.keys(route.split)[0]);
    if (route) this.arms.set(`${next}:${model}`, model === baseline);
    this.#calls.set(path, { tried: model, next: this.#config.models[model]?.fallback });
  }

  #of(model: string): Usage & ModelTroubles {
    this.byName[model] ??= { ...noUsage(), ...noTroubles() };
    return this.byName[model];
  }
}
