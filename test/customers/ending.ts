// Every run ends in the same way. Staff work through their Inbox, and then all that is known of the
// customers goes, by retention or by erasure.

import { RETENTION_DAYS } from "./config.ts";
import { erase } from "./moves/admin.ts";
import { asksOf } from "./moves/move.ts";
import { decide, dismiss, release, reply } from "./moves/staff.ts";
import { ADMIN } from "./people.ts";
import { exportIsWhole, nothingIsLeft } from "./promises/data.ts";
import { complain, judge } from "./promises/promises.ts";
import type { Simulation } from "./simulation.ts";
import { DAY, HOUR, MINUTE } from "./time.ts";

/** Each answer may let a queued message open another ask, so the Inbox takes several rounds. */
const MOST_ROUNDS = 60;

export async function end(sim: Simulation): Promise<void> {
  await judge(sim);
  await emptyInbox(sim);
  await judge(sim);
  for (const customer of sim.customers) {
    for await (const [what, details] of exportIsWhole(sim, customer)) {
      complain(sim, `data: ${what}`, details);
    }
  }

  // A leap holds mail up for hours, so a responder would stay under each day's limit and keep its task from expiring.
  for (const sender of sim.channels.correspondents) sender.isResponder = false;
  const remove = sim.isOn("retention") ? outlastRetention : eraseEverybody;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    if (await remove(sim)) break;
    await emptyInbox(sim);
  }
  await judge(sim);
  for (const [what, details] of nothingIsLeft(sim)) complain(sim, `data: ${what}`, details);
}

async function emptyInbox(sim: Simulation): Promise<void> {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { tasks } = (await sim.api.get(ADMIN, "/inbox")).body;
    if (tasks.length === 0) return;
    for (const { id } of tasks) {
      const task = sim.record.get(id);
      if (asksOf(task, "staff").length > 0) await decide(sim, task);
      else if (task.isTakenOver) {
        // A scripted agent that is given the same message again may hand it off again, so staff in the end answer it.
        if (round >= 3 || task.eventsOf("task.released").length >= 5) await reply(sim, task);
        await release(sim, task);
      } else await dismiss(sim, task);
    }
    await sim.pass(MINUTE);
  }
  complain(sim, "answers: staff cannot empty the Inbox", "");
}

/** Returns whether every task is gone. */
async function outlastRetention(sim: Simulation): Promise<boolean> {
  await sim.leap(RETENTION_DAYS * DAY + HOUR);
  return sim.record.stored.length === 0;
}

/** Returns whether every erasure was complete. */
async function eraseEverybody(sim: Simulation): Promise<boolean> {
  let isComplete = true;
  for (const customer of sim.customers) isComplete = (await erase(sim, customer)) && isComplete;
  await sim.pass(MINUTE);
  return isComplete;
}
