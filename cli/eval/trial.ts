import { literal } from "../../src/expr/template.ts";
import { isAtRest } from "../../src/task/status.ts";
import type { Summary } from "../../src/task/views/summary.ts";
import type { Json, JsonObject, Result } from "../../src/util/json.ts";
import type { Client } from "../client.ts";
import { brief, orFail } from "../output.ts";
import type { Case, Expectations, Turn } from "./cases.ts";
import { missesOf } from "./expect.ts";
import { eventsOf, type Observed, observe } from "./observed.ts";
import { withStubs } from "./variants.ts";

export interface Bench {
  client: Client;
  /** Where judges' models are from. It is the same for every variant. */
  judging: JsonObject;
  /** For each turn. */
  timeoutSeconds: number;
  /** An answer may approve a tool that has no stub. */
  realWrites: boolean;
}

/** One run of one case. It passed if it has no misses. */
export interface Trial {
  misses: string[];
  rounds: number;
  costUsd: number;
  /** Of one that failed. One that passed is deleted. */
  taskId?: string;
}

export async function runTrial(tried: Case, config: JsonObject, bench: Bench): Promise<Trial> {
  const { name, turns, stubs, ...who } = tried;
  const { client } = bench;
  const trial: Trial = { misses: [], rounds: 0, costUsd: 0 };
  let task: Summary | undefined;

  for (const [index, turn] of turns.entries()) {
    const { input } = turn;
    const after = task?.seq;
    const sent: Result<Summary> = task
      ? await client.request("POST", `tasks/${task.id}/messages`, { body: { input } })
      : await client.request("POST", "trials", {
          body: { ...who, input, config: withStubs(config, stubs), metadata: { case: name } },
        });
    if (!sent.ok) {
      trial.misses = [`its input was not taken: ${sent.message}`];
      break;
    }
    const played = await play(sent.value, turn, tried, bench);
    task = played.task;

    const seen = observe(await eventsOf(client, task.id, after));
    const misses = played.miss ? [played.miss] : missesOf(turn.expect, task, seen, tried);
    if (misses.length === 0)
      misses.push(
        ...(await judged(turn.expect.judge, turns.slice(0, index + 1), task.output, seen, bench)),
      );
    trial.rounds += seen.rounds;
    trial.costUsd += seen.costUsd;
    trial.misses = misses.map((miss) => (turns.length > 1 ? `turn ${index + 1}: ${miss}` : miss));
    if (misses.length > 0) break;
  }
  if (!task) return trial;
  if (trial.misses.length === 0) await client.request("DELETE", `tasks/${task.id}`);
  else await client.request("POST", `tasks/${task.id}/cancel`);
  return { ...trial, taskId: trial.misses.length > 0 ? task.id : undefined };
}

/** Answers the turn's asks in order, until it rests with none left to give. */
async function play(
  started: Summary,
  { answers }: Turn,
  { stubs = {} }: Case,
  bench: Bench,
): Promise<{ task: Summary; miss?: string }> {
  const deadline = Date.now() + bench.timeoutSeconds * 1000;
  let task = await atRest(started, deadline, bench);
  for (const body of answers) {
    const [ask] = task.asks;
    if (!ask)
      return { task, miss: `it is ${task.status}, with no ask for the answer "${body.decision}"` };
    const wouldSend = ["approve", "retry"].includes(body.decision) && ask.tool && !stubs[ask.tool];
    if (wouldSend && !bench.realWrites)
      return { task, miss: `${ask.tool} would really run. Stub it, or give --real-writes` };
    const answered = await bench.client.request<Summary>(
      "POST",
      `tasks/${task.id}/asks/${ask.id}`,
      { body },
    );
    if (!answered.ok) return { task, miss: `to "${brief(ask.message)}": ${answered.message}` };
    task = await atRest(answered.value, deadline, bench);
  }
  return { task };
}

async function atRest(task: Summary, deadline: number, bench: Bench): Promise<Summary> {
  const wait = Math.min(60, (deadline - Date.now()) / 1000);
  if (isAtRest(task.status) || wait <= 0) return task;
  return atRest(
    orFail(await bench.client.request<Summary>("GET", `tasks/${task.id}`, { query: { wait } })),
    deadline,
    bench,
  );
}

const VERDICT = {
  type: "object",
  properties: { reason: { type: "string" }, pass: { type: "boolean" } },
  required: ["reason", "pass"],
};

/** The judge is a trial too, so it uses the deployment's models and their secrets. */
async function judged(
  judge: Expectations["judge"],
  turns: Turn[],
  answer: Json,
  { calls }: Observed,
  bench: Bench,
): Promise<string[]> {
  if (!judge) return [];
  const { models, routes, hosts } = bench.judging;
  const instructions = `Judge the answer to the last of the requests by these criteria: ${literal(judge.criteria)}`;
  const config = {
    models,
    routes,
    hosts,
    agents: { judge: { model: judge.model, instructions, output: VERDICT } },
  };
  const input = {
    requests: turns.map((turn) => turn.input),
    calls: calls.map(({ isRemote, ...call }) => call),
    answer,
  };
  const started = await bench.client.request<Summary>("POST", "trials", {
    body: { agent: "judge", input, config },
  });
  if (!started.ok) return [`the judge cannot start: ${started.message}`];

  const task = await atRest(started.value, Date.now() + bench.timeoutSeconds * 1000, bench);
  await bench.client.request("DELETE", `tasks/${task.id}`);
  if (task.status !== "done")
    return [`the judge is ${task.status}: ${task.reason?.message ?? "it ran out of time"}`];
  const { pass, reason } = task.output as JsonObject;
  return pass ? [] : [`the judge says: ${brief(reason, 300)}`];
}
