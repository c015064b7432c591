import type { Command } from "commander";
import pLimit from "p-limit";
import { stringify } from "yaml";
import type { Result } from "../../src/util/json.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import type { Bench } from "../eval/bench.ts";
import { type Case, readCases } from "../eval/cases.ts";
import { percent, reportOf, scoreOf } from "../eval/report.ts";
import { runTrial, type Trial } from "../eval/trial.ts";
import { LIVE, requireFit, type Variant, variantsOf } from "../eval/variants.ts";
import { type Filters, filtersIn, pagesOfTasks, withFilters } from "../filters.ts";
import { positiveInteger, repeated, share } from "../options.ts";
import { brief, fail, note, orFail, print, printJson, write } from "../output.ts";

interface Options extends Connection, Filters {
  config?: string[];
  model?: string[];
  repeat: number;
  threshold: number;
  concurrency: number;
  timeout: number;
  realWrites?: boolean;
  fromTask?: string;
  fromTasks?: boolean;
  json?: boolean;
}

export function addCommand(program: Command): void {
  withFilters(withConnection(program.command("eval")))
    .description(
      "run a file of cases on a deployment, with the admin key. Its config stays as it is",
    )
    .argument("[file]", "the cases", "cases.yaml")
    .option("--config <file>", `run on this config, or on "${LIVE}"; repeat to compare`, repeated)
    .option("--model <name>", "give every agent this model; repeat to compare", repeated)
    .option("--repeat <times>", "how often to run each case", positiveInteger, 1)
    .option("--threshold <share>", "fail if any pass rate is under this", share, 1)
    .option("--concurrency <count>", "how many cases run at once", positiveInteger, 4)
    .option("--timeout <seconds>", "how long a turn may take", positiveInteger, 300)
    .option("--real-writes", "let answers approve tools that have no stub")
    .option("--from-task <id>", "print this task as a case, and run nothing")
    .option("--from-tasks", "print a case for each task that the filters choose, and run nothing")
    .option("--json", "print the results as JSON")
    .action((file: string, options: Options) =>
      options.fromTask || options.fromTasks ? record(options) : evaluate(file, options),
    );
}

async function record(options: Options): Promise<void> {
  const client = connect(options);
  const caseOf = (id: string): Promise<Result<object>> =>
    client.request("GET", `tasks/${encodeURIComponent(id)}/case`);
  const cases: object[] = [];
  if (options.fromTask) cases.push(orFail(await caseOf(options.fromTask)));
  else {
    for await (const tasks of pagesOfTasks(client, filtersIn(options))) {
      // Forks, trials and side calls have no outcome, and are no customer's conversation.
      for (const { id } of tasks.filter(({ outcome }) => outcome)) {
        const recorded = await caseOf(id);
        if (recorded.ok) cases.push(recorded.value);
        else note(`${id} is left out. ${recorded.message}`);
      }
    }
  }
  if (cases.length === 0) fail("No task could be recorded.");
  const file = { cases };
  if (options.json) printJson(file);
  else write(stringify(file, { lineWidth: 0, aliasDuplicateObjects: false }));
}

async function evaluate(file: string, options: Options): Promise<void> {
  const { repeat, threshold, timeout: timeoutSeconds, realWrites = false } = options;
  const [filter] = Object.keys(filtersIn(options));
  if (filter) fail(`--${filter} chooses tasks to record, so it needs --from-tasks.`);
  const cases = readCases(file);
  const client = connect(options);
  const variants = await variantsOf(client, options.config, options.model);
  for (const variant of variants) await requireFit(cases, variant, client);
  const bench: Bench = { client, judging: variants[0]?.config ?? {}, timeoutSeconds, realWrites };
  const limit = pLimit(options.concurrency);
  const total = variants.length * cases.length * repeat;
  let finished = 0;

  async function run(tried: Case, { name, config }: Variant): Promise<Trial> {
    const trial = await runTrial(tried, config, bench);
    note(
      `[${++finished}/${total}] ${trial.misses.length > 0 ? "FAIL" : "pass"}  ${brief(tried.name)} (${name})`,
    );
    return trial;
  }
  const scoring = variants.map(async (variant) => {
    const running = cases.map(async (tried) => ({
      name: tried.name,
      trials: await limit.map(Array.from({ length: repeat }), () => run(tried, variant)),
    }));
    return scoreOf(variant.name, await Promise.all(running));
  });
  const scores = await Promise.all(scoring).finally(limit.clearQueue);

  if (options.json) printJson({ threshold, scores });
  else print(reportOf(scores));
  const under = scores.filter(({ passRate }) => passRate < threshold);
  if (under.length > 0)
    fail(`Under ${percent(threshold)}: ${under.map(({ variant }) => variant).join(", ")}.`);
}
