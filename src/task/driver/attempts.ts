import type { HarnessIo } from "../../harness/run-context.ts";
import type { Usage } from "../../run/budget.ts";
import type { Event, EventBody } from "../../run/events.ts";
import { mergedOf } from "../../run/feature.ts";
import type { Attempt } from "../../run/kind.ts";
import type { Run } from "../../run/tree.ts";
import { searchIndexIn } from "../../search/search-index.ts";
import { LIMITS } from "../../util/limits.ts";
import { digest } from "../../util/text.ts";
import type { Journal } from "../journal/journal.ts";
import { fileName } from "../journal/names.ts";
import { sessionsOf } from "../journal/sessions.ts";
import { logBug, logCall } from "./log.ts";
import { record } from "./record.ts";

/** Names a call's span, both in the `traceparent` that it carries and in exported traces. */
export const spanIdOf = (taskId: string, turn: number, path = ""): string =>
  digest(`span ${taskId} ${turn} ${path}`).slice(0, 16);

/** `usage` is absent if the attempt was interrupted. */
type OnEnd = (run: Run, usage: Partial<Usage> | undefined) => void;

/** Performs one task's attempts, and keeps track of those that are in flight. */
export class Attempts {
  /** The text so far of each attempt that streams, keyed by the `seq` at which it started. */
  readonly texts = new Map<number, string>();
  readonly #controllers = new Map<Run, AbortController>();
  readonly #journal: Journal;
  readonly #onText: () => void;
  readonly #onEnd: OnEnd;
  readonly #leaving: (() => Promise<void>)[] = [];

  constructor(journal: Journal, onText: () => void, onEnd: OnEnd) {
    this.#journal = journal;
    this.#onText = onText;
    this.#onEnd = onEnd;
  }

  get size(): number {
    return this.#controllers.size;
  }

  get hasRoom(): boolean {
    return this.size < LIMITS.concurrentCalls;
  }

  /**
   * Registers an attempt whose first event has been appended. It is not sent until `launch`, which
   * the driver calls once that event is committed.
   */
  add(run: Run, attempt: Attempt, started: Event): void {
    const controller = new AbortController();
    this.#controllers.set(run, controller);
    this.#leaving.push(() => this.#perform(run, attempt, started, controller.signal));
  }

  launch(): void {
    for (const perform of this.#leaving.splice(0)) void perform();
  }

  abort(run: Run): void {
    this.#controllers.get(run)?.abort();
  }

  abortAll(): void {
    for (const controller of this.#controllers.values()) controller.abort();
  }

  /**
   * Records as interrupted each attempt that the journal has open but this instance did not start.
   */
  recover(): void {
    for (const run of this.#journal.tree?.runs.values() ?? []) {
      if (run.attempt && !this.#controllers.has(run)) this.#interrupt(run);
    }
  }

  async #perform(run: Run, attempt: Attempt, started: Event, signal: AbortSignal): Promise<void> {
    const journal = this.#journal;
    let usage: Partial<Usage> | undefined;
    try {
      const body = await attempt.perform(this.#io(run, started, signal));
      const ended = record(journal, { ...body, call: started.seq } as EventBody, {
        path: run.path,
      });
      if ("usage" in ended) usage = ended.usage;
      logCall(journal, ended, started.at);
    } catch (thrown) {
      this.#interrupt(run);
      journal.append(logBug(journal, run, thrown), { path: run.path });
    } finally {
      this.#controllers.delete(run);
      this.texts.delete(started.seq);
      this.#onEnd(run, usage);
    }
  }

  /**
   * Records an attempt as interrupted. It is charged all that it reserved, as it may have used it.
   */
  #interrupt({ attempt, path }: Run): void {
    if (!attempt) return;
    const body: EventBody = {
      type: "call.interrupted",
      call: attempt.seq,
      usage: attempt.reserved,
    };
    logCall(this.#journal, this.#journal.append(body, { path }), attempt.at);
  }

  #io(run: Run, started: Event, signal: AbortSignal): HarnessIo {
    const journal = this.#journal;
    const { host, state } = journal;
    const traceparent = `00-${state.traceId}-${spanIdOf(state.id, state.turn, run.path)}-01`;
    const own: Partial<HarnessIo> = {
      ...journal.values,

      signal,
      clock: host.clock,
      random: host.random,
      env: host.env,
      service: (kind, id) => host.service(kind, id),
      searchIndex: searchIndexIn(host.storage),

      filePieces: (id) => journal.store.texts.pieces(fileName(id)),
      sessions: sessionsOf(journal.store, state.turn),
      outputTokens: run.attempt?.reserved.outputTokens ?? 0,
      fetch(input, init) {
        const headers = new Headers(
          init?.headers ?? (input instanceof Request ? input.headers : {}),
        );
        headers.set("traceparent", traceparent);
        return host.fetch(input, { ...init, headers, redirect: "manual" });
      },
      show: (text) => {
        if (signal.aborted || run.attempt?.seq !== started.seq) return;
        this.texts.set(started.seq, (this.texts.get(started.seq) ?? "") + text);
        this.#onText();
      },
      callbackUrl(callId) {
        const base = (journal.config.publicUrl ?? state.origin).replace(/\/$/, "");
        return `${base}/callbacks/${state.id}/${callId}/${journal.sign(callId)}`;
      },
    };
    return {
      ...own,
      ...mergedOf(journal.features, (feature) => feature.io?.(journal)),
    } as HarnessIo;
  }
}
