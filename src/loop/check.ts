import { type Checker, cyclesIn, reachable } from "../expr/checker.ts";
import { checkModelName, type Names } from "../harness/check.ts";
import { modelsBehind } from "../harness/model/route.ts";
import { callsOf } from "../harness/typos.ts";
import type { Feature } from "../run/feature.ts";
import { required } from "../util/assert.ts";
import type { Agent, LoopConfig } from "./config.ts";
import { impliedToolsOf } from "./hooks.ts";

export function checkAgents(
  config: LoopConfig,
  features: readonly Feature[],
  names: Names,
  check: Checker,
): void {
  for (const [name, agent] of Object.entries(config.agents)) {
    const here = check.at("agents", name);
    for (const [path, model] of modelsNamedBy(agent)) checkModelName(here.at(path), model, names);
    for (const [index, tool] of agent.tools.entries()) {
      if (impliedToolsOf(agent, features).includes(tool)) continue;

      here.at("tools", index).name("tool", tool, names.callable);
    }
    for (const [index, evaluator] of agent.done.evaluators.entries()) {
      here
        .at("done", "evaluators", index)
        .name("evaluator", evaluator, new Set(Object.keys(config.evaluators)));
    }

    here.at("instructions").template(agent.instructions);
    here.at("output").schema(agent.output);
    const calls = callsOf(config, names);
    here.at("done", "require").rule(agent.done.require, { calls, output: true });
    if (typeof agent.done.enough === "string") {
      here.at("done", "enough").expression(agent.done.enough, { calls, text: true });
    }
    if (agent.context.embedding && agent.context.strategy !== "recall") {
      here.at("context", "embedding").report("does nothing without strategy: recall");
    }
    if (agent.limits.costUsd) checkPrices(config, [name], here.at("limits", "costUsd"));
  }
  for (const cycle of cyclesIn(Object.keys(config.agents), (name) => subAgents(config, name))) {
    const message = `"${cycle[0]}" contains itself: ${cycle.join(" > ")}. Take one out of the list.`;
    check
      .at("agents", required(cycle.at(-2), "the agent that closes a cycle"), "tools")
      .report(message);
  }
}

function modelsNamedBy({ model, done, context }: Agent): [path: string, model: string][] {
  return Object.entries({
    model,
    "done.judge.model": done.judge?.model,
    "done.enough.model": typeof done.enough === "object" ? done.enough.model : undefined,
    "context.model": context.model,
    "context.embedding": context.embedding,
  }).filter((entry): entry is [string, string] => entry[1] !== undefined);
}

/** The tools that an agent lists, with those of its groups. */
export const toolsListedBy = (
  { agents, groups }: Pick<LoopConfig, "agents" | "groups">,
  agent: string,
): string[] => (agents[agent]?.tools ?? []).flatMap((name) => groups[name]?.tools ?? name);

const subAgents = (config: LoopConfig, agent: string): string[] =>
  toolsListedBy(config, agent).filter((name) => config.agents[name]);

/** Reports each model of these agents, or among `others`, that has no price, since a limit in dollars needs prices. */
export function checkPrices(
  config: LoopConfig,
  agents: string[],
  check: Checker,
  others: string[] = [],
): void {
  const unpriced = [...reachable(agents, (name) => subAgents(config, name))]
    .flatMap((name) => config.agents[name] ?? [])
    .flatMap(modelsNamedBy)
    .map(([, model]) => model)
    .concat(others)
    .flatMap((model) => modelsBehind(model, config))
    .filter((model) => !config.models[model]?.price);
  for (const model of new Set(unpriced)) {
    check.report(`the model "${model}" has no price. Set models.${model}.price.`);
  }
}
