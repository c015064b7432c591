import { suggest } from "../../expr/checker.ts";
import { documentSchema } from "../../features/knowledge/document.ts";
import { seal } from "../../harness/user-secrets.ts";
import { type Caller, mayStart } from "../../task/access.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import { accepted } from "../results.ts";
import { Engine } from "./engine.ts";
import type { Prompt } from "./models.ts";
import type { Setup } from "./setup.ts";
import { Tasks, type TestTask } from "./task.ts";

/** Who starts a task, with what a token would grant them. The default is a user named `customer`. */
export interface TestUser {
  user?: string;
  role?: "user" | "staff";
  permissions?: string[];
  claims?: JsonObject;
  secrets?: Record<string, string>;
}

const UNIT_MS = { seconds: 1000, minutes: 60_000, hours: 3_600_000, days: 86_400_000 };

export type Duration = { [Unit in keyof typeof UNIT_MS]?: number };

/** A deployment in memory, whose clock moves only while a test waits for it. */
export interface TestDeployment {
  /** Starts a task, and lets time pass until it has ended or waits for somebody. */
  start(agent: string, input: Json, user?: TestUser): Promise<TestTask>;
  /** Lets time pass, so that timeouts, follow-ups and schedules come due. */
  advance(duration: Duration): Promise<void>;
  /** All tasks in the order in which they began, with those that a schedule started. */
  readonly tasks: TestTask[];
  /** All that the models were sent. */
  readonly prompts: Prompt[];
  readonly now: Date;
}

/** Runs a config and its tools on the real engine, with scripted models and no network. */
export const testDeployment = async (setup: Setup = {}): Promise<TestDeployment> =>
  deploymentOn(new Engine(setup), setup);

export async function deploymentOn(engine: Engine, setup: Setup): Promise<TestDeployment> {
  const { rig, config } = engine;
  const tasks = new Tasks(engine);
  for (const [name, documents] of Object.entries(setup.knowledge ?? {})) {
    requireName("knowledge base", name, config.knowledge);
    const base = rig.serviceObject("knowledge", name).instance;
    accepted(await base.put(documents.map((document) => documentSchema.parse(document))));
  }

  return {
    async start(agent, input, identity = {}) {
      if (typeof identity !== "object")
        throw new Error(`Give the user as { user: "${identity}" }.`);
      const { user = "customer", role = "user", permissions = [], claims = {}, secrets } = identity;
      const caller: Caller = { id: user, role, permissions, claims };
      if (secrets) caller.secrets = seal(secrets, rig.env);
      const entrances = { ...config.agents, ...config.graphs };
      requireName("agent or graph", agent, entrances);
      if (!mayStart(caller, entrances[agent], config))
        throw new Error(`"${agent}" is not open to ${user}. Start it with { role: "staff" }.`);
      return tasks.start(agent, input, caller);
    },
    async advance(duration) {
      await engine.advance(millisecondsIn(duration));
      await tasks.refresh();
    },
    get tasks() {
      return tasks.all;
    },
    prompts: engine.models.prompts,
    get now() {
      return new Date(rig.clock.time);
    },
  };
}

function requireName(what: string, name: string, known: object): void {
  if (!Object.hasOwn(known, name))
    throw new Error(`There is no ${what} "${name}".${suggest(name, Object.keys(known))}`);
}

function millisecondsIn(duration: Duration): number {
  const parts = Object.entries(duration).map(
    ([unit, count]) => count * UNIT_MS[unit as keyof Duration],
  );
  if (parts.length === 0 || !parts.every((part) => part >= 0 && part < Infinity))
    throw new Error("Give a duration such as { days: 3 }, in days, hours, minutes or seconds.");
  return parts.reduce((sum, part) => sum + part);
}
