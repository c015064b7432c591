// Whatever is stored of a user is listed and exported. After an erasure, or once retention has passed,
// none of it is in any object.

import { RETENTION_DAYS } from "../config.ts";
import { factsIn, prefixesIn, saidIn } from "../marks.ts";
import { ADMIN, type Customer } from "../people.ts";
import type { HostedObject } from "../platform/hosted-object.ts";
import type { Simulation } from "../simulation.ts";
import { DAY } from "../time.ts";

export async function* dataIsAccountedFor(sim: Simulation) {
  const { tasks: listed } = (await sim.api.get(ADMIN, "/tasks?limit=200")).body;
  for (const object of sim.platform.allObjects) {
    const prefixes = prefixesIn(object.contents());
    if (prefixes.some((prefix) => sim.erased.includes(prefix))) {
      yield ["something of an erased user is still stored", object.name];
    }
    if (prefixes.length === 0 || !isTask(sim, object)) continue;
    const task = listed.find(({ id }) => id === object.name);
    if (!task) yield ["a stored task is in no list", object.name];
    else if (isOverdue(sim, task)) yield ["a task has outlived retentionDays", object.name];
  }
}

const isTask = (sim: Simulation, { name }: HostedObject) => sim.platform.objects.Task.has(name);

/** The sweep may be a day late with a task that it has spared before. */
function isOverdue(sim: Simulation, { updatedAt, waitingSince, takeover }): boolean {
  const idleMs = sim.clock.time - Date.parse(updatedAt);
  const isInInbox = waitingSince || takeover;
  return sim.isOn("retention") && !isInInbox && idleMs > (RETENTION_DAYS + 1) * DAY;
}

/** Compares a customer's export with what the objects hold of theirs. */
export async function* exportIsWhole(sim: Simulation, customer: Customer) {
  const { text: exported } = await sim.api.get(ADMIN, `/users/${customer.id}/export`);
  // A fork is staff's own copy, which is listed and erased but not exported.
  const forks = sim.record.stored.filter(({ forkedFrom }) => forkedFrom).map(({ id }) => id);
  const objects = sim.platform.allObjects;
  const copied = objects.filter(({ name }) => forks.includes(name)).map((fork) => fork.contents());
  const known = new Set([...saidIn(exported), ...factsIn(exported)]);
  const inForks = new Set(saidIn(copied.join()));
  const journals = objects.filter((each) => isTask(sim, each)).map((task) => task.contents());
  const inJournals = new Set(factsIn(journals.join()));

  for (const object of objects.filter(({ name }) => !forks.includes(name))) {
    const contents = object.contents();
    // A task's journal keeps the facts that its turns read, which the user's memory may have lost since.
    // The Tenant's row of a task quotes its output, which may have one of them.
    const isQuoted = (fact) => object.name === "tenant" && inJournals.has(fact);
    const facts = factsIn(contents).filter((fact) => !isQuoted(fact));
    const marks = isTask(sim, object)
      ? saidIn(contents)
      : [...saidIn(contents).filter((mark) => !inForks.has(mark)), ...facts];
    const missing = marks.find((mark) => mark.startsWith(customer.prefix) && !known.has(mark));
    if (missing) yield ["something is stored, and not exported", `${missing} in ${object.name}`];
  }
}

export function* nothingIsLeft(sim: Simulation) {
  for (const object of sim.platform.allObjects) {
    const [prefix] = prefixesIn(object.contents());
    if (prefix) yield ["something is left at the end", `${prefix} in ${object.name}`];
  }
}
