import type { ShownEvent } from "../../api/event.ts";
import type { ShownMessage } from "../../api/message.ts";
import type { Summary } from "../../api/task.ts";
import { redact } from "../../harness/redact.ts";
import { type Caller, isRefusal, type Refusal } from "../../task/access.ts";
import { callsIn, refusedCallsIn, type ShownCall } from "../../task/views/calls.ts";
import type { Json } from "../../util/json.ts";
import { ADMIN } from "../callers.ts";
import { accepted } from "../results.ts";
import type { TaskHandle } from "../task-handle.ts";
import type { Engine } from "./engine.ts";

/**
 * A task as staff see it. Each method lets time pass until the task has ended or waits for somebody,
 * and brings the fields up to date. It throws if the request is refused.
 */
export interface TestTask extends Readonly<Summary> {
  /** The calls that were made, in all turns. One that was not allowed is left out. */
  readonly calls: Omit<ShownCall, "isRemote">[];
  /** The calls that were not allowed, as by a rule or a rejection, with what the caller was told. */
  readonly refusedCalls: { tool: string; error?: string }[];
  readonly messages: ShownMessage[];
  /** Sends a message as the task's user. */
  say(input: Json): Promise<void>;
  /** Answers the oldest ask, or the one with `askId`, as whomever it is for. */
  answer(decision: string, more?: { value?: Json; note?: string; askId?: string }): Promise<void>;
  /** Calls back, as its service would, the oldest call that waits for that. */
  callBack(body: { result: Json } | { error: Json }): Promise<void>;
  cancel(): Promise<void>;
}

/** Keeps a `TestTask` for each of an engine's tasks. */
export class Tasks {
  readonly #engine: Engine;
  readonly #known = new Map<TaskHandle, { task: TestTask; events: ShownEvent[] }>();
  readonly #users = new Map<TaskHandle, Caller>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get all(): TestTask[] {
    return Array.from(this.#known.values(), ({ task }) => task);
  }

  async start(agent: string, input: Json, caller: Caller): Promise<TestTask> {
    const engine = this.#engine;
    const handle = await engine.request("the task was started", () =>
      engine.rig.accept(agent, this.#masked(input), caller),
    );
    this.#users.set(handle, caller);
    await engine.rest(handle);
    await this.refresh();
    return this.#entryOf(handle).task;
  }

  async refresh(): Promise<void> {
    for (const handle of this.#engine.rig.tasks) {
      const summary = await handle.view();
      // A task that `retentionDays` has deleted keeps the fields that it last had.
      if (isRefusal(summary)) continue;
      const { task, events } = this.#entryOf(handle);
      for (const event of await handle.eventsAfter(events.at(-1)?.seq ?? 0)) events.push(event);
      const { messages } = accepted(await handle.query("messages"));
      const gone = { waitingSince: undefined, notice: undefined };
      const calls = callsIn(events).map(({ isRemote, ...call }) => call);
      Object.assign(task, gone, summary, { calls, refusedCalls: refusedCallsIn(events), messages });
    }
  }

  #entryOf(handle: TaskHandle): { task: TestTask; events: ShownEvent[] } {
    const entry = this.#known.get(handle) ?? { task: this.#methodsOf(handle), events: [] };
    this.#known.set(handle, entry);
    return entry;
  }

  #methodsOf(handle: TaskHandle): TestTask {
    const engine = this.#engine;
    const user = (): Caller => this.#users.get(handle) ?? ADMIN;
    const act = async (activity: string, make: () => Promise<object | Refusal>): Promise<void> => {
      accepted(await engine.request(activity, make));
      await engine.rest(handle);
      await this.refresh();
    };
    const task = {
      say: (input) =>
        act("a message was sent", () => handle.try("send", { input: this.#masked(input) }, user())),
      async answer(decision, { askId, value, note } = {}) {
        const ask = task.asks.find(({ id }) => id === (askId ?? id));
        if (!ask) throw new Error(`The task is ${task.status}, and has no such ask to answer.`);
        const given = { askId: ask.id, decision, value, note };
        await act(`an ask was answered with ${decision}`, () =>
          handle.try("answer", given, ask.for === "user" ? user() : ADMIN),
        );
      },
      callBack: (body) => act("a service called back", () => this.#callBack(handle, body)),
      cancel: () => act("the task was cancelled", () => handle.try("cancel", undefined, user())),
    } as TestTask;
    return task;
  }

  async #callBack(handle: TaskHandle, body: Parameters<TestTask["callBack"]>[0]): Promise<object> {
    for (const { callbackUrl, context } of this.#engine.sends) {
      if (!callbackUrl || context.taskId !== handle.id) continue;
      const headers = new Headers({ "troika-callback": callbackUrl });
      const answer = accepted(await handle.callBack({ headers }, body));
      if (answer.settled) return answer;
    }
    throw new Error("No call of this task waits for a callback.");
  }

  /** A deployment masks a message as its request arrives, before the task sees it. */
  #masked(input: Json): Json {
    return redact(input, [], this.#engine.config.redactInput);
  }
}
