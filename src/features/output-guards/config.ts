import { z } from "zod";

export const outputGuardSchema = z
  .strictObject({
    rule: z.string().optional().describe("A condition on text, and on the task's calls."),
    model: z.string().optional(),
    criteria: z.string().optional().describe("What the model must find true of the text."),
    grounded: z
      .array(z.enum(["ids", "links"]))
      .min(1)
      .optional()
      .describe("Each of these in the text must have a source."),
    message: z.string().min(1).optional().describe("What the agent's model is told if it fails."),
  })
  .refine(
    ({ rule, model, criteria, grounded }) =>
      [rule, model, grounded].filter(Boolean).length === 1 && !model === !criteria,
    "needs one of these: a rule, a model and criteria, or grounded",
  );
export type OutputGuard = z.infer<typeof outputGuardSchema>;
