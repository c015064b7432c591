// The shop's services keep their own record of what they did. None of them honours an idempotency key.

import type { ServiceRequest } from "../../src/testing/world.ts";
import { RELEASE_NOTE, STAFF_NOTE } from "./marks.ts";
import type { Simulation } from "./simulation.ts";
import { SECOND } from "./time.ts";

export interface Write {
  tool: string;
  taskId: string;
  callId: string;
  args: Record<string, unknown>;
  at: number;
  undoneAt?: number;
}

const failure = (status: number) => Response.json({ error: "No." }, { status });

/** Serves a tool, and gives the `http` of its config. */
function serve(sim: Simulation, answer: (request: ServiceRequest) => unknown) {
  const { url } = sim.world.service(async (request) => {
    const isDown = sim.isDown("services");
    // In an outage, half of the requests take effect although their answer is an error.
    const result = isDown && sim.dice.chance(0.5) ? undefined : answer(request);
    await sim.clock.sleep(sim.dice.pick([0, 200, 2 * SECOND]));
    return isDown ? failure(503) : result;
  });
  return { url, headers: { "x-task": "${task.id}" } };
}

export const readService = (sim: Simulation) => serve(sim, () => ({ status: "sent" }));

/** Serves a write, which turns down a share of its requests. */
export const writeService = (sim: Simulation, tool: string, refusedShare = 0) =>
  serve(sim, ({ headers, key, body }) => {
    if (sim.dice.chance(refusedShare)) return failure(422);
    const taskId = headers.get("x-task");
    sim.writes.push({ tool, taskId, callId: key, args: body, at: sim.clock.time });
    return { id: key };
  });

export const undoService = (sim: Simulation) =>
  serve(sim, ({ body }) => {
    const write = sim.writes.find(({ callId }) => callId === body.id);
    if (write) write.undoneAt ??= sim.clock.time;
    return {};
  });

/** Serves a webhook. One that is not for staff stands for a mail to the customer. */
export function webhookUrl(sim: Simulation, isForStaff: boolean): string {
  return sim.world.service(({ body }) => {
    if (sim.isDown("services")) return failure(503);
    const text = JSON.stringify(body);
    const hasNote = text.includes(STAFF_NOTE) || text.includes(RELEASE_NOTE);
    if (hasNote && !isForStaff) sim.leaks.push("a webhook that does not list note.added");
    sim.webhooks.push({ type: body.type, taskId: body.data.taskId });
    return {};
  }).url;
}
