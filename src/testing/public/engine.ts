import { isAtRest } from "../../api/status.ts";
import { extensionsOf } from "../../config/extensions.ts";
import type { Config } from "../../config/schema.ts";
import { FEATURES } from "../../features/index.ts";
import { messageOf } from "../../util/json.ts";
import { Rig } from "../rig.ts";
import { LONGEST_WAIT_MS, type TaskHandle } from "../task-handle.ts";
import type { ModelRequest } from "../world.ts";
import { type Reply, ScriptedModels } from "./models.ts";
import { PatientClock } from "./patient-clock.ts";
import { type Send, WatchedConfigs } from "./sends.ts";
import { documentOf, type Setup } from "./setup.ts";

/** Through these, `crashAtEveryStep` and `withMisbehavingModel` take part in a test. */
export interface Hooks {
  /** Runs before and after each write that a task makes of its own accord. */
  onWrite?(task: TaskHandle, engine: Engine): void;
  /** Runs whenever nothing more can happen until time passes. Returns whether it has changed that. */
  onIdle?(engine: Engine): Promise<boolean>;
  /** Replies for each model that has no script of its own. */
  reply?(request: ModelRequest, engine: Engine): Promise<Reply>;
}

export class Stuck extends Error {}

/** Runs a user's setup on a rig, and lets time pass for it. */
export class Engine {
  readonly rig: Rig;
  readonly models: ScriptedModels;
  readonly config: Config;
  readonly sends: Send[] = [];
  /** Says in words what happened last, so that a report can say where a crash came. */
  lastActivity = "the test began";
  readonly #setup: Setup;
  readonly #hooks: Hooks;
  readonly #clock: PatientClock;
  /** The engine would take these for failures of the network, so they are thrown from the test's next step. */
  readonly #mistakes: unknown[] = [];
  #isInRequest = false;

  constructor(setup: Setup, hooks: Hooks = {}) {
    this.#setup = setup;
    this.#hooks = hooks;
    const clock = new PatientClock(setup.patienceMs);
    if (setup.now) clock.time = setup.now.getTime();
    this.#clock = clock;
    this.rig = new Rig({
      clock,
      env: setup.env,
      fetch: (input, init) => clock.waitFor(this.#fetch(new Request(input, init))),
      onTask: (task) => {
        task.object.onWrite = () => this.#isInRequest || hooks.onWrite?.(task, this);
      },
    });
    this.rig.configs = new WatchedConfigs(extensionsOf(FEATURES, setup), (send, answer) => {
      this.sends.push(send);
      this.lastActivity = `${send.name} was called`;
      return clock.waitFor(answer);
    });
    const { reply } = hooks;
    const standIn = reply && ((request: ModelRequest) => reply(request, this));
    this.models = new ScriptedModels(this.rig, setup.model, setup.models, standIn);
    this.rig.configure(this.models.install(documentOf(setup, this.rig.configs)));
    this.config = this.rig.configs.compile(this.rig.tenant.versions.current().text);
  }

  /** Makes a request of a task. No crash comes during it, since a real client would only repeat it. */
  async request<Answer>(activity: string, make: () => Promise<Answer>): Promise<Answer> {
    this.lastActivity = activity;
    this.#isInRequest = true;
    return make().finally(() => {
      this.#isInRequest = false;
    });
  }

  /** Lets time pass until the task is neither queued nor running. */
  async rest(task: TaskHandle): Promise<void> {
    const limit = this.#clock.time + LONGEST_WAIT_MS;
    for (await this.#work(); !isAtRest((await task.look()).status); await this.#work()) {
      if (!(await this.#clock.tick(limit))) throw new Stuck(`The task is stuck as ${task.status}.`);
    }
  }

  async advance(delayMs: number): Promise<void> {
    const end = this.#clock.time + delayMs;
    do await this.#work();
    while (await this.#clock.tick(end));
    this.#clock.time = end;
  }

  /** Does all that can be done with no time passing. */
  async #work(): Promise<void> {
    do await this.#clock.flush();
    while (await this.#hooks.onIdle?.(this));
    const [thrown] = [...this.#mistakes, ...this.rig.tasks.flatMap(({ object }) => object.errors)];
    if (thrown) throw thrown;
  }

  async #fetch(request: Request): Promise<Response> {
    const { fetch } = this.#setup;
    if (new URL(request.url).origin !== this.rig.origin) {
      if (fetch) return this.#askTest(fetch, request);
      const problem = `Nothing answers ${request.method} ${request.url}. Give the test a fetch.`;
      return this.#mistake(new Error(problem));
    }
    this.lastActivity = "a model was asked";
    return this.rig.fetch(request).catch((thrown) => this.#mistake(thrown));
  }

  /** The test's `fetch` may throw to imitate the network, but a failed assertion must fail the test. */
  async #askTest(fetch: NonNullable<Setup["fetch"]>, request: Request): Promise<Response> {
    try {
      return await fetch(request);
    } catch (thrown) {
      if (thrown instanceof Error && thrown.name === "AssertionError") return this.#mistake(thrown);
      throw thrown;
    }
  }

  #mistake(thrown: unknown): Response {
    this.#mistakes.push(thrown);
    return new Response(messageOf(thrown), { status: 400 });
  }
}
