// This runs one seed: it opens a shop, makes some dozens of moves, and has the promises judged.

import { end } from "./ending.ts";
import { ADMIN_MOVES } from "./moves/admin.ts";
import { CHANNEL_MOVES } from "./moves/channels.ts";
import { CUSTOMER_MOVES } from "./moves/customers.ts";
import { MISHAPS } from "./moves/mishaps.ts";
import { arrive } from "./moves/speech.ts";
import { STAFF_MOVES } from "./moves/staff.ts";
import { ADMIN, newCustomer, newStaff } from "./people.ts";
import { replaceGlobals } from "./platform/globals.ts";
import { loadLazyModules } from "./platform/modules.ts";
import { complain } from "./promises/promises.ts";
import { Simulation } from "./simulation.ts";
import { MINUTE, SECOND } from "./time.ts";

const MOVES = [...CUSTOMER_MOVES, ...STAFF_MOVES, ...ADMIN_MOVES, ...CHANNEL_MOVES, ...MISHAPS];

/** Most pauses are shorter than a turn, so that moves land in the middle of one. */
const PAUSES_MS = [0, 100, 500, SECOND, 3 * SECOND, 10 * SECOND, 10 * SECOND, MINUTE];

/**
 * The Worker loads some modules at their first use, which takes real time. So a process makes one run
 * that does not count, and a seed then goes the same way whether it is run first or later.
 */
export async function warmUp(): Promise<void> {
  await loadLazyModules();
  await run(0, 1);
}

export async function run(seed: number, featureShare?: number): Promise<Simulation> {
  const sim = new Simulation(seed, featureShare);
  const restoreGlobals = replaceGlobals(sim, (line) => noteLogLine(sim, line));
  const onUnhandled = (thrown) => sim.faults.push(`a rejection was not handled: ${thrown?.stack}`);
  process.on("unhandledRejection", onUnhandled);
  try {
    await open(sim);
    for (let left = sim.dice.between(10, 30); left > 0; left--) await makeMove(sim);
    await end(sim);
  } catch (thrown) {
    sim.faults.push(thrown.stack);
  }
  process.off("unhandledRejection", onUnhandled);
  restoreGlobals();
  sim.platform.close();

  const alarmErrors = sim.platform.allObjects.flatMap(({ fake }) => fake.errors);
  for (const { stack, retryable } of alarmErrors) if (!retryable) sim.faults.push(stack);
  for (const fault of sim.faults) complain(sim, `fault: ${fault.split("\n", 1)[0]}`, fault);
  return sim;
}

async function open(sim: Simulation): Promise<void> {
  sim.staff.push(await newStaff(sim, "sam"), await newStaff(sim, "sue"));
  sim.customers.push(await newCustomer(sim, "ann"), await newCustomer(sim, "bob"));
  if (sim.isOn("knowledge")) {
    const documents = [{ id: "returns", title: "Returns", text: "Returns are free." }];
    await sim.api.post(ADMIN, "/knowledge/help/documents", { documents });
  }
  await arrive(sim);
}

async function makeMove(sim: Simulation): Promise<void> {
  await sim.pass(sim.dice.pick(PAUSES_MS));
  const tasks = sim.record.stored;
  if (tasks.length === 0) return void (await arrive(sim));
  const possible = MOVES.filter(
    ({ needs, on }) => (!needs || sim.isOn(needs)) && (!on || tasks.some(on)),
  );
  const move = sim.dice.pickByWeight(possible);
  sim.tell(`- ${move.name}`);
  await move.make(sim, move.on && sim.dice.pick(tasks.filter(move.on)));
}

/** The Worker logs the errors that it did not expect. Those that a mishap caused are no fault. */
function noteLogLine(sim: Simulation, line: unknown): void {
  const text = line instanceof Error ? line.stack : String(line);
  const isBug = !text.startsWith("{") || text.includes('"event":"bug"');
  if (isBug && !/The object (was reset|is down)/.test(text)) sim.faults.push(text);
}
