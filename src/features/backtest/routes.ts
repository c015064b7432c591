import { z } from "zod";
import { retrying, taskOf } from "../../durable/stubs.ts";
import type { Findings } from "../../expr/checker.ts";
import { Checker } from "../../expr/checker.ts";
import { jsonObject } from "../../expr/schema.ts";
import type { App } from "../../http/api.ts";
import { rejectIssues, route } from "../../http/api.ts";
import { listSchema, listTasks } from "../../http/filters.ts";
import { requireValid } from "../../http/routes/config.ts";
import { isRefusal } from "../../task/access.ts";
import { backtestPageSchema } from "./page.ts";

export function backtestRoutes(app: App): void {
  route(app, {
    on: "POST /v1/backtests",
    summary:
      "Says what a config's rules would have made of one page of tasks. It changes nothing, and calls nothing outside",
    role: "admin",
    isList: true,
    query: listSchema,
    body: z.strictObject({
      config: jsonObject,
      sum: z.string().optional().describe("An expression over args, such as args.amount."),
    }),
    answer: backtestPageSchema,
    async handle(request) {
      const {
        env,
        caller,
        body: { config: document, sum },
      } = request;
      requireValid(request, document);
      requireSum(sum);
      const config = { version: "backtest", text: JSON.stringify(document) };
      const { tasks, cursor } = await listTasks(request);
      const answers = await Promise.all(
        tasks.map(({ id }) =>
          retrying(() => taskOf(env, id).query("backtest", caller, { config, sum })),
        ),
      );
      // A listed task may have been deleted since.
      const results = answers.flatMap((answer) => (answer && !isRefusal(answer) ? answer : []));
      const calls = results.reduce((total, each) => total + each.calls, 0);
      return { tasks: results.length, calls, found: results.flatMap(({ found }) => found), cursor };
    },
  });
}

function requireSum(sum: string | undefined): void {
  const findings: Findings = { issues: [], warnings: [], permissions: new Set() };
  new Checker(findings, ["sum"]).expression(sum, { args: true });
  if (findings.issues.length > 0) rejectIssues("The body is not valid.", findings.issues);
}
