import { z } from "zod";
import { retrying, serviceOf } from "../../durable/stubs.ts";
import type { ToolSource } from "../../harness/tool/tool.ts";
import type { Feature } from "../../run/feature.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { userOfTurn } from "../../task/journal/state.ts";
import { agentHooks, FORGET } from "./prompt.ts";
import { UserRecord } from "./record.ts";
import { memoryRoutes } from "./routes.ts";
import { userFactsRun, userRecordOf } from "./run.ts";
import { forget, rememberForUser } from "./tools.ts";

const agentKeys = {
  memory: z
    .enum(["task", "user"])
    .default("task")
    .describe("With user, what it remembers is kept for that user's later tasks."),
};
type Keys = typeof agentKeys;

declare module "../../loop/hooks.ts" {
  interface AgentKeys extends Keys {}
}

declare module "../../harness/run-context.ts" {
  interface FeatureServices {
    user: UserRecord;
  }
}

const recordOf = ({ host, state }: Journal): UserRecord =>
  host.service("user", userRecordOf(userOfTurn(state), state.byStaff));

export const userMemory: Feature = {
  name: "userMemory",
  keys: { agent: agentKeys },
  kinds: { userFacts: userFactsRun },
  services: { user: UserRecord },
  storesInServices: { user: { copied: ["facts", "visitor", "listed"] } },
  routes: memoryRoutes,
  agent: agentHooks,

  // A config with no user memory is free to use the name `forget` for something of its own.
  tools: ({ agents }): Record<string, ToolSource> =>
    Object.values(agents).some(({ memory }) => memory === "user")
      ? { remember: rememberForUser, [FORGET]: forget }
      : {},

  checkConfig({ agents }, names, check) {
    for (const [name, { memory }] of Object.entries(agents)) {
      if (memory !== "user" || !names.callable.has(FORGET)) continue;
      check
        .at("agents", name, "memory")
        .report(`needs the name "${FORGET}" for its own tool. Rename yours.`);
    }
  },

  io: (journal) => ({
    async userFacts(change) {
      const { visitorEndsAt: until, user: former } = journal.state.current ?? {};
      const facts = await recordOf(journal).facts({ ...change, until });
      // What a former user said must not ground a value for the task's present one.
      return former ? facts.map(({ grounds, ...fact }) => fact) : facts;
    },
  }),

  saidIn: (event) => (event.type === "memory.finished" ? event.grounds : undefined),

  // A record deletes its own old facts, but sets its alarm only when it is used. One from an earlier
  // release is not in the directory either, so it is found through the tasks that read it.
  async visitRecords(journal) {
    if (journal.state.shared.userFacts) await recordOf(journal).facts();
  },

  async exportUser(env, user) {
    const facts = await retrying(() => serviceOf(env, "user", userRecordOf(user)).facts());
    return facts.map((fact) => ({ record: "fact", ...fact }));
  },

  async eraseUser(env, user) {
    for (const isStaff of [false, true])
      await retrying(() => serviceOf(env, "user", userRecordOf(user, isStaff)).erase());
  },
};
