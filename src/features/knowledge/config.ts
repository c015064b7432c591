import { z } from "zod";

export const knowledgeSchema = z.strictObject({
  description: z.string().describe("Tells a model what it can find here."),
  embedding: z.string().optional().describe("A model. Without it, the search is by words alone."),
  results: z.int().min(1).max(50).default(5),
  permissions: z.array(z.string()).default([]),
});
export type Knowledge = z.infer<typeof knowledgeSchema>;
