import { z } from "zod";
import type { Config } from "../../config/schema.ts";
import type { Checker } from "../../expr/checker.ts";
import { named } from "../../expr/checker.ts";
import { expressionsIn, isWholeValue } from "../../expr/template.ts";
import { toolsReachedFrom } from "../../graph/check.ts";
import type { Names } from "../../harness/check.ts";
import { pathsReadBy, toolVariables } from "../../harness/definitions.ts";
import { pathOfTool } from "../../harness/tool/tool.ts";

const quantity = z.union([z.number().nonnegative(), z.string().refine(isWholeValue)], {
  error: 'must be a number, or a template such as "${args.amount}"',
});

const capSchema = z.strictObject({
  per: z
    .string()
    .optional()
    .describe("Calls for which this template gives the same text count together."),
  amount: quantity.default(1).describe("What one call counts for."),
  max: quantity.describe("The total may reach this, and may not pass it."),
  days: z.number().positive().optional().describe("A call stops counting after this long."),
  over: z.enum(["refuse", "ask"]).default("refuse"),
  message: z
    .string()
    .min(1)
    .optional()
    .describe("What the model is told of a call that is refused."),
});
export type Cap = z.infer<typeof capSchema>;

export const toolKeys = {
  caps: named(capSchema).describe(
    "Limits that hold across all tasks. Tools that use the same name share the count.",
  ),
};
type Keys = typeof toolKeys;

declare module "../../harness/hooks.ts" {
  interface ToolKeys extends Keys {}
}

export function checkCaps(config: Config, names: Names, check: Checker): void {
  const firstUses = new Map<string, { tool: string; days?: number }>();
  for (const [name, tool] of Object.entries(config.catalog)) {
    for (const [capName, { per, amount, max, days }] of Object.entries(tool.caps ?? {})) {
      const here = check.at(...pathOfTool(name, tool), "caps", capName);
      here.template({ per: per ?? null, amount, max }, toolVariables(name, config, names));
      if (!("send" in tool.action))
        here.report("this tool works within the task, so put the cap on the tools that it calls");

      const first = firstUses.get(capName) ?? { tool: name, days };
      firstUses.set(capName, first);
      if (first.days !== days)
        here.at("days").report(`must be the same as in ${first.tool}, which shares this cap`);
      if (per !== undefined && expressionsIn(per).length === 0)
        here
          .at("per")
          .warn(
            'this is fixed text, so all calls count together. Write a template such as "${args.id}", or leave it out',
          );
      if (isPerUser(per, config) && toolsReachedFrom(visitorsEntrances(config), config).has(name))
        here
          .at("per")
          .warn(
            "visitors can reach this tool, and each has a new user.id, so this cap does not hold for them",
          );
    }
  }
}

const isPerUser = (per: string | undefined, config: Config): boolean =>
  expressionsIn(per ?? null)
    .flatMap((expression) => pathsReadBy(expression, config))
    .some(([root, field = "id"]) => root === "user" && field === "id");

const visitorsEntrances = ({ agents, graphs }: Config): string[] =>
  Object.entries({ ...agents, ...graphs }).flatMap(([name, { visitors }]) =>
    visitors ? name : [],
  );
