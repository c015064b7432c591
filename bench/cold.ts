// A whole turn of a chat whose object must first be loaded: an early turn, and a late one.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { configFor, provider } from "./provider.ts";
import { median } from "./timing.ts";
import { workerd } from "./workerd.ts";

const CHATS = 7;
const message = (turn) =>
  `This is message ${turn}. Could you tell me what became of order A-${1000 + turn}?`;

export default async function cold() {
  await using model = await provider();
  await using worker = await workerd();
  await worker.configure(configFor(model, {}));
  const taken = { 5: [], 500: [] };
  let turns = 0;
  for (let lap = 0; lap < CHATS; lap++) {
    for (const last of [500, 5]) {
      const task = await worker.run("clerk", message(1));
      for (let turn = 2; turn < last; turn++) await worker.say(task, message(turn));
      // These turns are faster than their reports, and an object that is evicted at work waits for its alarm's retry.
      while ((await worker.ok("GET", "/v1/stats")).total.turns < turns + last - 1) await sleep(100);
      await sleep(100);
      turns += last;
      await worker.ok("POST", `/evict/${task.id}`);
      const began = performance.now();
      assert.equal((await worker.say(task, message(last))).output, "Done.");
      taken[last].push(performance.now() - began);
    }
  }
  const [early, late] = Object.values(taken).map(median);
  console.log(
    `Turn 5: ${early.toFixed(1)} ms. Turn 500: ${late.toFixed(1)} ms, ${(late / early).toFixed(2)} times as long`,
  );
}
