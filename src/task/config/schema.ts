import { z } from "zod";
import { type GraphConfig, graphsSchema, type NodeTypes } from "../../graph/config.ts";
import { harnessSchema } from "../../harness/config.ts";
import { loopSchema } from "../../loop/config.ts";
import { budgetSchema, onLimitSchema } from "../../run/budget.ts";

const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

const taskSchema = z.strictObject({
  limits: budgetSchema.prefault({}).describe("For each task, over all its turns."),
  onLimit: onLimitSchema.default("stop"),
  runningTasks: z.int().positive().optional().describe("Over this many, tasks are queued."),
  confirmWords: z.array(z.string().min(1)).min(1).default(["yes", "/approve"]),
  publicUrl: httpUrl.optional().describe("Where services send their callbacks."),
});

/** The whole document. Each layer brings its part. */
export const documentSchema = (nodeTypes: NodeTypes) =>
  z.strictObject({
    ...harnessSchema.shape,
    ...loopSchema.shape,
    ...graphsSchema(nodeTypes).shape,
    ...taskSchema.shape,
  });

export type Settings = z.infer<ReturnType<typeof documentSchema>>;

/** A document with its defaults, joined with what code brings. */
export interface Config extends GraphConfig, z.infer<typeof taskSchema> {
  /** Every permission that is mentioned anywhere. */
  permissions: string[];
}
