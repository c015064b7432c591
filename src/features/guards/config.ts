import { z } from "zod";
import type { Config } from "../../config/schema.ts";

export const guardSchema = z
  .strictObject({
    rule: z.string().optional().describe("A condition on text."),
    model: z.string().optional(),
    criteria: z.string().optional().describe("What the model must find true of the message."),
    reply: z.string().min(1).describe("What the user is told if it fails."),
  })
  .refine(
    ({ rule, model, criteria }) => (rule === undefined ? model && criteria : !model && !criteria),
    "needs either a rule, or a model and criteria",
  );
export type Guard = z.infer<typeof guardSchema>;

/** A side call has no guards, since it reaches no agent. */
export const guardsOf = (
  { agent, isSideCall }: { agent: string; isSideCall?: true },
  config: Config,
): Guard[] => (!isSideCall && (config.agents[agent] ?? config.graphs[agent])?.guards) || [];
