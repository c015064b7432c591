import { isAtRest } from "../../src/api/status.ts";
import type { Summary } from "../../src/api/task.ts";
import { error, type Json, type JsonObject, ok, type Result } from "../../src/util/json.ts";
import type { Client } from "../client.ts";
import { orFail } from "../output.ts";

/** What all the trials of one run have in common. */
export interface Bench {
  client: Client;
  /** The config whose models judge and play customers. It is the same for every variant. */
  judging: JsonObject;
  /** How long each turn may take. */
  timeoutSeconds: number;
  /** An answer may approve a tool that has no stub. */
  realWrites: boolean;
}

export const deadlineOf = (bench: Bench): number => Date.now() + bench.timeoutSeconds * 1000;

/** Gives the task once it has ended or waits for somebody, or as it is at the deadline. */
export async function atRest(task: Summary, deadline: number, bench: Bench): Promise<Summary> {
  const wait = Math.min(60, (deadline - Date.now()) / 1000);
  if (isAtRest(task.status) || wait <= 0) return task;
  const read = await bench.client.request<Summary>("GET", `tasks/${task.id}`, { query: { wait } });
  return atRest(orFail(read), deadline, bench);
}

/** Has a model answer once. This is a trial too, so it uses the deployment's models and their secrets. */
export async function askModel(
  role: string,
  agent: JsonObject,
  input: Json,
  bench: Bench,
): Promise<Result<Json>> {
  const { models, routes, hosts } = bench.judging;
  const config = { models, routes, hosts, agents: { [role]: agent } };
  const started = await bench.client.request<Summary>("POST", "trials", {
    body: { agent: role, input, config },
  });
  if (!started.ok) return error(`the ${role} cannot start: ${started.message}`);

  const task = await atRest(started.value, deadlineOf(bench), bench);
  await bench.client.request("DELETE", `tasks/${task.id}`);
  if (task.status === "done") return ok(task.output);
  return error(`the ${role} is ${task.status}: ${task.reason?.message ?? "it ran out of time"}`);
}
