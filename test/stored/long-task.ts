import { flow, user } from "../../src/testing/index.ts";

/** Starts a task that is long enough to have a checkpoint. It then waits for a person. */
export function beginLongTask(rig) {
  const each = { map: Array(280).fill(0), do: { value: 1 }, next: "ask" };
  return rig
    .configure({ graphs: flow({ each, ask: { human: "Well?" } }) })
    .run("flow", "Go.", user("ann"));
}

/** Pages on both sides of the checkpoint. */
export async function pagesOf(task) {
  const traces = [0, 505, 540].map((after) => task.query("trace", { after, limit: 6 }));
  return JSON.parse(JSON.stringify([await task.query("messages"), ...(await Promise.all(traces))]));
}
