// A long queue under `runningTasks`, at two sizes. It runs on the in-memory rig, whose clock lets a
// queue of over an hour drain in seconds, and where every call to a Gate can be counted.
import assert from "node:assert/strict";
import { Gate } from "../src/gate/gate.ts";
import { clerk, Rig, user } from "../src/testing/index.ts";
import { cpuMs } from "./timing.ts";

const RUNNING_TASKS = 50;
const REPLY_MS = 45_000;

async function drain(length) {
  const rig = new Rig();
  let [inFlight, mostInFlight] = [0, 0];
  const model = rig.model(async () => {
    mostInFlight = Math.max(mostInFlight, ++inFlight);
    await rig.clock.sleep(REPLY_MS);
    inFlight--;
    return "Done.";
  });
  rig.configure({ ...clerk(model), runningTasks: RUNNING_TASKS });

  // A call that is refused, from a task that was refused before, is one from a task that only waits.
  const refusedAt = new Map();
  const gapsMs = [];
  let calls = 0;
  const { acquire, release } = Gate.prototype;
  Gate.prototype.acquire = async function (ticket, ...rest) {
    calls++;
    const isGranted = await acquire.call(this, ticket, ...rest);
    if (isGranted) return true;
    if (refusedAt.has(ticket)) gapsMs.push(rig.clock.time - refusedAt.get(ticket));
    refusedAt.set(ticket, rig.clock.time);
    return false;
  };
  Gate.prototype.release = function (...request) {
    calls++;
    return release.apply(this, request);
  };

  const began = rig.clock.time;
  const cpu = await cpuMs(async () => {
    for (let index = 0; index < length; index++)
      await rig.accept("clerk", "Go.", user(`user-${index % 100}`));
    for (const task of rig.tasks) await task.rest();
  }).finally(() => Object.assign(Gate.prototype, { acquire, release }));

  assert.equal(mostInFlight, RUNNING_TASKS);
  const done = rig.tasks.filter(({ status }) => status === "done").length;
  const minutes =
    (Math.max(...rig.tasks.map((task) => Date.parse(task.updatedAt))) - began) / 60_000;
  const leastGap = gapsMs.reduce((least, gap) => Math.min(least, gap), Infinity) / 60_000;
  console.log(
    `${length} tasks: ${done} done in ${minutes.toFixed(0)} simulated minutes, with ${(calls / length).toFixed(1)} calls to the Gate each. ` +
      `${gapsMs.length} came from tasks that only waited, at least ${leastGap.toFixed(1)} minutes apart`,
  );
  return cpu;
}

export default async function queue() {
  const few = await drain(500);
  const many = await drain(5000);
  console.log(`Ten times the tasks took ${(many / few).toFixed(1)} times the CPU`);
}
