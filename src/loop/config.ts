import { z } from "zod";
import { named } from "../expr/checker.ts";
import { ruleSchema } from "../expr/rule.ts";
import { jsonObject } from "../expr/schema.ts";
import type { HarnessConfig } from "../harness/config.ts";
import type { HarnessContext } from "../harness/run-context.ts";
import { budgetSchema, onLimitSchema } from "../run/budget.ts";
import type { Evaluator } from "./evaluator.ts";
import type { AgentKeys, EntranceKeys } from "./hooks.ts";
import { MODE_NAMES } from "./modes/index.ts";

export const DEFAULT_CONTEXT_TOKENS = 24_000;

const opinionSchema = z.strictObject({ model: z.string(), criteria: z.string() });

/** Who may start an agent or a graph, and with what. */
export const entranceSchema = (keys: EntranceKeys) =>
  z.object({
    public: z.boolean().default(false),
    visitors: z.boolean().default(false).describe("Visitors, who have no account, may start it."),
    files: z.boolean().default(false).describe("Users may send it files."),

    ...keys,
  });
export type Entrance = z.infer<ReturnType<typeof entranceSchema>>;

type LoopKeys = { entrance: EntranceKeys; agent: AgentKeys };

const agentSchema = (keys: LoopKeys) =>
  z.strictObject({
    model: z.string(),
    description: z
      .string()
      .optional()
      .describe("For callers, and for agents that use it as a tool."),
    ...entranceSchema(keys.entrance).shape,
    instructions: z.string().default(""),
    tools: z.array(z.string()).default([]),
    output: jsonObject.optional().describe("The JSON Schema of the answer."),
    mode: z.enum(MODE_NAMES).default("react"),
    whileWaiting: z
      .enum(["queue", "answer"])
      .default("queue")
      .describe("What becomes of a user's message while a call waits for staff."),

    explain: z.boolean().default(false),
    done: z
      .strictObject({
        require: ruleSchema.optional(),
        enough: z.union([z.string(), opinionSchema]).optional(),
        judge: opinionSchema.optional(),
        evaluators: z.array(z.string()).default([]).describe("Names functions from plugins."),
      })
      .prefault({}),
    context: z
      .strictObject({
        strategy: z.enum(["window", "summary", "recall"]).default("summary"),
        maxTokens: z.int().positive().default(DEFAULT_CONTEXT_TOKENS),
        model: z.string().optional().describe("Writes summaries. The default is the agent's own."),
        embedding: z.string().optional(),
      })
      .prefault({}),
    limits: budgetSchema
      .extend({
        rounds: z.int().positive().default(20),
        tokens: z.int().positive().default(500_000),
        repeats: z.int().positive().default(3),
        staleRounds: z.int().positive().default(3),
      })
      .prefault({}),
    onLimit: onLimitSchema.optional(),
    ...keys.agent,
  });
export type Agent = z.infer<ReturnType<typeof agentSchema>>;

export const loopSchema = (keys: LoopKeys) =>
  z.strictObject({ agents: named(agentSchema(keys)).prefault({}) });

export interface LoopConfig extends HarnessConfig, z.infer<ReturnType<typeof loopSchema>> {
  evaluators: Record<string, Evaluator>;
}

export interface LoopContext extends HarnessContext {
  config: LoopConfig;
}
