import { inspect, isDeepStrictEqual } from "node:util";
import { isAtRest } from "../../api/status.ts";
import { messageOf } from "../../util/json.ts";
import { deploymentOn, type TestDeployment } from "./deployment.ts";
import { Engine, type Hooks, Stuck } from "./engine.ts";
import type { Send } from "./sends.ts";
import type { Setup } from "./setup.ts";
import type { TestTask } from "./task.ts";
import { TruthfulStaff } from "./truthful-staff.ts";

/**
 * A scenario makes fresh stand-ins for the outside world, deploys, and acts. It throws if something
 * is wrong. For `crashAtEveryStep`, it returns what must come out the same after any crash.
 */
export type Scenario = (deploy: (setup?: Setup) => Promise<TestDeployment>) => Promise<unknown>;

export interface CrashReport {
  /** How many crashes were tried, each in a run of its own. */
  steps: number;
  /** In how many of those runs staff had to say whether a write had happened. */
  askedStaff: number;
}

/** Reports the first step at which a crash did harm. */
export class CrashFault extends Error {
  override readonly name = "CrashFault";
  readonly kind: "repeatedWrite" | "stuck" | "differentOutcome";
  readonly step: number;

  constructor(kind: CrashFault["kind"], step: number, message: string, cause?: unknown) {
    super(message, { cause });
    this.kind = kind;
    this.step = step;
  }
}

/** What one run of a scenario did. */
interface Run {
  steps: number;
  /** What had happened last when the crash came. */
  crashedAfter?: string;
  askedStaff: boolean;
  writes: Send[];
  /** The message of an ask about a write's outcome that was left open, as when a tool threw. */
  doubt?: string;
  outcome?: { returned: unknown; tasks: Pick<TestTask, "agent" | "status" | "output">[] };
  thrown?: unknown;
}

/**
 * Runs a scenario once as it is, and then again for each step, with a crash at that step. A step is
 * the moment before or after a task writes to its storage. Throws a `CrashFault` at the first harm.
 */
export async function crashAtEveryStep(scenario: Scenario): Promise<CrashReport> {
  const calm = await run(scenario);
  if (!calm.outcome) throw calm.thrown;
  if (calm.steps === 0)
    throw new Error("The scenario started no task through its deploy argument.");
  if (calm.doubt) {
    throw new Error(`Even with no crash, the scenario ends with this ask open: ${calm.doubt}`);
  }
  const again = await run(scenario);
  if (!isDeepStrictEqual(again.outcome, calm.outcome)) {
    throw new Error(
      `The scenario ends differently from run to run, even with no crash. Make all of its state inside it.\n${comparison(calm, again, "again")}`,
      { cause: again.thrown },
    );
  }

  const report = { steps: calm.steps, askedStaff: 0 };
  for (let step = 1; step <= calm.steps; step++) {
    const crashed = await run(scenario, step);
    const harm = harmIn(crashed, calm);
    report.askedStaff += Number(crashed.askedStaff);
    if (!harm) continue;
    const where = `After a crash at step ${step} of ${calm.steps}, just after ${crashed.crashedAfter},`;
    const message = `${where} ${harm.what}\n${comparison(calm, crashed, "with the crash")}`;
    throw new CrashFault(harm.kind, step, message, crashed.thrown);
  }
  return report;
}

async function run(scenario: Scenario, crashStep?: number): Promise<Run> {
  const staff = new TruthfulStaff();
  const engines: Engine[] = [];
  const deployments: TestDeployment[] = [];
  const seen: Pick<Run, "steps" | "crashedAfter"> = { steps: 0 };
  const hooks: Hooks = {
    onWrite(task, engine) {
      if (++seen.steps !== crashStep) return;
      seen.crashedAfter = engine.lastActivity;
      task.object.crash();
    },
    onIdle: async (engine) => crashStep !== undefined && staff.answerAsks(engine),
  };
  async function deploy(setup: Setup = {}): Promise<TestDeployment> {
    const engine = new Engine(setup, hooks);
    const deployment = await deploymentOn(engine, setup);
    engines.push(engine);
    deployments.push(deployment);
    return deployment;
  }

  const ended = await scenario(deploy).then(
    (returned) => {
      const all = deployments.flatMap(({ tasks }) => tasks);
      const doubt = all.flatMap(({ asks }) => asks).find(({ kind }) => kind === "outcome")?.message;
      const tasks = all.map(({ agent, status, output }) => ({ agent, status, output }));
      // The scenario may return a list that its next run clears and fills again.
      return { outcome: { returned: copyOf(returned), tasks }, doubt };
    },
    (thrown: unknown) => ({ thrown }),
  );
  const writes = engines.flatMap(({ sends }) => sends.filter(hasWritten));
  return { ...seen, ...ended, writes, askedStaff: staff.answered > 0 };
}

function copyOf(returned: unknown): unknown {
  try {
    return structuredClone(returned);
  } catch (cause) {
    throw new Error("A scenario must return plain data, and not a task or a function.", { cause });
  }
}

const hasWritten = ({ tool, verdict }: Send): boolean =>
  tool.effect !== "read" && verdict?.verdict !== "refused" && verdict?.verdict !== "busy";

const openTasks = ({ outcome }: Run): number =>
  outcome?.tasks.filter(({ status }) => status === "waiting" || !isAtRest(status)).length ?? 0;

function harmIn(crashed: Run, calm: Run): { kind: CrashFault["kind"]; what: string } | undefined {
  const isSame = isDeepStrictEqual(crashed.outcome, calm.outcome);
  const countIn = ({ writes }: Run, name: string): number =>
    writes.filter((write) => write.name === name).length;
  // An idempotent tool is meant to be sent again, so only the outcome can show that this did harm.
  const repeated = crashed.writes.find(
    ({ name, tool }) =>
      countIn(crashed, name) > countIn(calm, name) && (tool.effect === "write" || !isSame),
  );
  if (repeated) {
    const { name, tool } = repeated;
    const advice =
      tool.effect === "idempotent"
        ? ` It is marked idempotent, so it was sent again with the same callId. Have it recognise that id, or mark it effect: "write".`
        : tool.verify && ` Check that ${tool.verify} tells the truth about it.`;
    return { kind: "repeatedWrite", what: `${name} made its write twice.${advice ?? ""}` };
  }
  if (crashed.thrown instanceof Stuck || openTasks(crashed) > openTasks(calm))
    return { kind: "stuck", what: "a task was left stuck." };
  return isSame ? undefined : { kind: "differentOutcome", what: "the outcome differed." };
}

function comparison(calm: Run, other: Run, label: string): string {
  const shown = ({ outcome, thrown }: Run): string =>
    outcome ? inspect(outcome, { depth: 6 }) : `it threw: ${messageOf(thrown)}`;
  return `with no crash: ${shown(calm)}\n${label}: ${shown(other)}`;
}
