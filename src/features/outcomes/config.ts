import { z } from "zod";
import { named } from "../../expr/checker.ts";

export const topKeys = {
  review: z
    .strictObject({
      model: z.string(),
      afterSeconds: z
        .number()
        .positive()
        .max(30 * 86_400)
        .default(1800)
        .describe("A task is read once it has been quiet this long."),
      topics: named(z.string().min(1))
        .prefault({})
        .describe("Each topic, with what it covers. Any other is counted as other."),
    })
    .optional()
    .describe(
      "Has a model say of each conversation what it was about, and whether it was resolved.",
    ),
};
type Keys = typeof topKeys;

export type ReviewSettings = NonNullable<z.infer<Keys["review"]>>;

declare module "../../config/hooks.ts" {
  interface TopKeys extends Keys {}
}

declare module "../../config/define.ts" {
  interface WrittenSections<Model extends string> {
    review?: Omit<NonNullable<z.input<Keys["review"]>>, "model"> & { model: Model };
  }
}
