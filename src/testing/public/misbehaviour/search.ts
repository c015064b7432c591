import { messageOf } from "../../../util/json.ts";
import { paragraphs } from "../../../util/text.ts";
import { accepted } from "../../results.ts";
import type { Rig } from "../../rig.ts";
import type { ModelRequest } from "../../world.ts";
import type { Scenario } from "../crashes.ts";
import { deploymentOn, type TestDeployment } from "../deployment.ts";
import { Engine } from "../engine.ts";
import { type Reply, senderOf } from "../models.ts";
import { misbehaving, type Player, replaying } from "./model.ts";
import type { Move } from "./moves.ts";
import { shrink } from "./shrink.ts";
import { storyOf } from "./story.ts";

export interface MisbehaviourReport {
  /** How often each tool succeeded, over all runs. A tool that is absent was never put to the test. */
  succeeded: Record<string, number>;
}

/** Reports a run in which the model broke what the scenario asserts. Its `cause` is what the scenario threw. */
export class MisbehaviourFault extends Error {
  override readonly name = "MisbehaviourFault";
  readonly seed: number;
  /** The calls that the model made in the shrunk run, in their order. */
  readonly calls: Move["calls"];

  constructor(seed: number, { moves, thrown }: Run, story: string) {
    const opening = `The model broke the scenario. To repeat this, pass { seed: ${seed}, runs: 1 }.`;
    const answers = moves.flatMap(({ text }) => (text ? `the model answers: ${text}` : []));
    super(paragraphs(opening, story, answers.join("\n"), messageOf(thrown)), { cause: thrown });
    this.seed = seed;
    this.calls = moves.flatMap(({ calls }) => calls);
  }
}

/** What one run of a scenario did. */
interface Run {
  moves: Move[];
  rigs: Rig[];
  deployments: TestDeployment[];
  hasFailed: boolean;
  thrown?: unknown;
}

/**
 * Runs a scenario many times, with a model that repeats calls, invents arguments and ignores the order
 * of things. If the scenario throws, this shrinks the run and throws a `MisbehaviourFault`.
 */
export async function withMisbehavingModel(
  scenario: Scenario,
  { seed = 1, runs = 100 }: { seed?: number; runs?: number } = {},
): Promise<MisbehaviourReport> {
  if (!Number.isInteger(seed) || !Number.isInteger(runs) || runs < 1)
    throw new Error("seed must be a whole number, and runs a whole number above zero.");
  // What fails when the model calls nothing is a mistake in the test.
  const calm = await run(scenario, replaying([]));
  if (calm.hasFailed) throw calm.thrown;
  if (calm.moves.length === 0)
    throw new Error(
      "The scenario asked no model that misbehaves. Start an agent through its deploy argument, and give that agent's model no script.",
    );

  const succeeded: Record<string, number> = {};
  for (let each = seed; each < seed + runs; each++) {
    const tried = await run(scenario, misbehaving(each));
    if (tried.hasFailed) {
      const shortest = await shrunk(scenario, tried);
      throw new MisbehaviourFault(each, shortest, await storyOf(shortest.rigs));
    }
    const calls = tried.deployments.flatMap(({ tasks }) => tasks).flatMap((task) => task.calls);
    for (const { tool } of calls.filter(({ ok }) => ok))
      succeeded[tool] = (succeeded[tool] ?? 0) + 1;
  }
  return { succeeded };
}

async function shrunk(scenario: Scenario, failed: Run): Promise<Run> {
  const kindOf = ({ thrown }: Run): string => (thrown instanceof Error ? thrown.name : "");
  let shortest = failed;
  await shrink(failed.moves, async (moves) => {
    const tried = await run(scenario, replaying(moves));
    // A failed assertion must not be traded for a slip in the scenario, such as an answer to no ask.
    const isSameFault = tried.hasFailed && kindOf(tried) === kindOf(failed);
    if (isSameFault) shortest = tried;
    return isSameFault;
  });
  return shortest;
}

async function run(scenario: Scenario, player: Player): Promise<Run> {
  const made: Run = { moves: [], rigs: [], deployments: [], hasFailed: false };

  async function reply(request: ModelRequest, { rig, config }: Engine): Promise<Reply> {
    // A judge is a model too, so the worst case is that it lets everything through.
    if (asksForVerdict(request)) return '{"pass": true, "reason": ""}';
    const task = await senderOf(rig, request.headers.get("traceparent") ?? "");
    const { messages = [] } = task ? accepted(await task.query("messages")) : {};
    const heard = messages.filter(({ role }) => role === "user").length;
    const place = { chat: `${made.rigs.indexOf(rig)} ${task?.id}`, heard };
    const { calls = [], text } = player({ ...place, request, config, earlier: made.moves }) ?? {};
    made.moves.push({ ...place, calls, text });
    return calls.length > 0 ? { calls } : (text ?? "Done.");
  }

  try {
    await scenario(async (setup = {}) => {
      if (setup.model)
        throw new Error(
          "Leave out model, since the model that misbehaves takes its place. To script one model, use models.",
        );
      const engine = new Engine(setup, { reply });
      made.rigs.push(engine.rig);
      const deployment = await deploymentOn(engine, setup);
      made.deployments.push(deployment);
      return deployment;
    });
    return made;
  } catch (thrown) {
    return { ...made, hasFailed: true, thrown };
  }
}

const asksForVerdict = ({ offered, messages }: ModelRequest): boolean =>
  offered.length === 0 && String(messages[0]?.content).includes('{"pass"');
