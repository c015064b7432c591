import type { Conversation } from "../conversation.ts";
import { judge } from "../promises/promises.ts";
import type { Simulation } from "../simulation.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../time.ts";
import { anyTask, type Move } from "./move.ts";

const outageOf = (part: string) => (sim: Simulation) => {
  const lastsMs = sim.dice.pick([2 * SECOND, 20 * SECOND, 3 * MINUTE]);
  sim.outages.set(part, sim.clock.time + lastsMs);
  sim.tell(`It lasts ${lastsMs} ms.`);
};

export const MISHAPS: Move[] = [
  { name: "an object restarts", weight: 2, make: restart },
  { name: "a task will crash at a write", weight: 3, on: anyTask, make: crashAtWrite },
  { name: "the model is down", weight: 1.5, make: outageOf("model") },
  { name: "the guard is down", weight: 2, needs: "guards by model", make: outageOf("guard model") },
  { name: "the services are down", weight: 1.5, make: outageOf("services") },
  {
    name: "the channels are down",
    weight: 2,
    on: (task) => Boolean(task.channel),
    make: outageOf("channels"),
  },
  { name: "the Tenant is down", weight: 0.7, make: outageOf("Tenant") },
  { name: "the Tenant's services are down", weight: 0.5, make: outageOf("Tenant's services") },
  { name: "all is quiet", weight: 2, make: judge },
  { name: "hours or days pass", weight: 1.5, make: passLongTime },
];

function restart({ dice, platform }: Simulation) {
  const objects = dice.chance(0.3) ? platform.allObjects : [dice.pick(platform.allObjects)];
  for (const object of objects) object.crash();
}

/**
 * Only a task crashes in the middle of its code. The other objects rely on Cloudflare to store the
 * writes of one synchronous stretch together, which the fake storage does not do.
 */
function crashAtWrite({ dice, platform }: Simulation, { id }: Conversation) {
  platform.objects.Task.get(id).crashesIn = dice.between(1, 16);
}

async function passLongTime(sim: Simulation) {
  await judge(sim);
  await sim.leap(sim.dice.pick([3 * HOUR, 3 * HOUR, DAY + HOUR, 3 * DAY]));
}
