import { prefixFor } from "../marks.ts";
import { ADMIN, type Customer, tokenFor } from "../people.ts";
import type { Simulation } from "../simulation.ts";
import { anyTask, type Move } from "./move.ts";

export const ADMIN_MOVES: Move[] = [
  { name: "block", weight: 1.2, on: anyTask, make: (sim, task) => block(sim, task.customer) },
  {
    name: "unblock",
    weight: 12,
    on: (task) => task.customer.isBlocked,
    make: (sim, task) => unblock(sim, task.customer),
  },
  { name: "revoke", weight: 0.5, on: anyTask, make: (sim, task) => revoke(sim, task.customer) },
  { name: "erase", weight: 0.5, on: anyTask, make: (sim, task) => erase(sim, task.customer) },
  { name: "change the config", weight: 0.5, make: changeConfig },
];

function actOn(sim: Simulation, customer: Customer, kind: string, method: string, route = "") {
  const tasks = sim.record.stored.filter((task) => task.customer === customer);
  return sim.record.act(tasks, { kind, by: "staff" }, () =>
    sim.api.send(ADMIN, method, `/users/${customer.id}${route}`),
  );
}

async function block(sim: Simulation, customer: Customer) {
  const { ok } = await actOn(sim, customer, "block", "POST", "/block");
  customer.isBlocked ||= ok;
}

function unblock(sim: Simulation, customer: Customer) {
  customer.isBlocked = false;
  return actOn(sim, customer, "unblock", "POST", "/unblock");
}

async function revoke(sim: Simulation, customer: Customer) {
  await actOn(sim, customer, "revoke", "POST", "/revoke");
  await signInAgain(sim, customer);
}

/** A visitor has no account, so one whose token has ended stays locked out. */
async function signInAgain(sim: Simulation, customer: Customer) {
  if (!customer.isVisitor) customer.token = (await tokenFor(sim, customer.id)) ?? customer.token;
}

/** Returns whether the API called the erasure complete. */
export async function erase(sim: Simulation, customer: Customer): Promise<boolean> {
  const { ok, body } = await actOn(sim, customer, "erase", "DELETE");
  const isComplete = ok && body.unsettled.length === 0 && !body.more;
  if (isComplete) {
    sim.erased.push(customer.prefix);
    customer.prefix = prefixFor(sim.nextNumber());
  }
  await signInAgain(sim, customer);
  return isComplete;
}

/** The change leaves alone who must approve what, since the judges read that from the first config. */
function changeConfig(sim: Simulation) {
  const config = structuredClone(sim.config);
  const { clerk } = config.agents;
  config.system = `This is version ${sim.nextNumber()}.`;
  if (sim.dice.chance(0.3)) clerk.guards = [];
  if (sim.dice.chance(0.3)) clerk.whileWaiting = "queue";
  if (sim.dice.chance(0.3)) {
    const withdrawn = sim.dice.pick(["refund", "pay"]);
    delete config.tools[withdrawn];
    clerk.tools = clerk.tools.filter((tool) => tool !== withdrawn);
  }
  return sim.api.send(ADMIN, "PUT", "/config", config);
}
