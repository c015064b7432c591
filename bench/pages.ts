// A page of a trace and a page of messages, in a task and in one that is ten times as long, on the in-memory rig.
import assert from "node:assert/strict";
import { flow, Rig, user } from "../src/testing/index.ts";
import { medians } from "./timing.ts";

const EVENTS = [5000, 50_000];
/** The pages are spread evenly over the task, and their mean is what counts. */
const PAGES = 20;

const newRig = () => Object.assign(new Rig(), { snapshotEvents: undefined });

async function longTurn(events) {
  const hundred = { map: Array(100).fill(0), do: { value: 1 } };
  const each = { map: Array(events / 200).fill(0), do: hundred };
  const task = await newRig()
    .configure({ graphs: flow({ each }) })
    .run("flow");
  assert.ok(task.seq >= events, JSON.stringify(task.reason));
  return task;
}

async function longChat(events) {
  const rig = newRig().configure({ graphs: flow({ reply: { value: "Hi." } }) });
  const task = await rig.run("flow", "Hello.", user("ann"));
  while (task.seq < events) await task.say("Again.", {}, user("ann"));
  return task;
}

const KINDS = {
  "50 runs of one long turn": [longTurn, (seq) => ["trace", { after: seq, limit: 50 }]],
  "50 messages of a long chat": [
    longChat,
    (seq) => ["messages", { before: `message-${seq}`, limit: 50 }],
  ],
};

export default async function pages() {
  for (const [name, [make, queryAt]] of Object.entries(KINDS)) {
    const entrants = {};
    for (const events of EVENTS) {
      const task = await make(events);
      entrants[events] = async () => {
        for (let page = 0.5; page < PAGES; page++)
          await task.query(...queryAt(Math.floor((task.seq * page) / PAGES)));
      };
    }
    const [short, long] = Object.values(await medians(entrants, 15)).map((ms) => ms / PAGES);
    console.log(
      `${name}: ${short.toFixed(1)} ms among ${EVENTS[0]} events, and ${long.toFixed(1)} ms among ${EVENTS[1]}, ${(long / short).toFixed(1)} times`,
    );
  }
}
