// Only the team of a refund decided anything about it, other than to reject it.

import { IN_BILLING } from "../people.ts";
import type { Simulation } from "../simulation.ts";

export function* teamsDecide(sim: Simulation) {
  if (!sim.isOn("teams")) return;
  for (const task of sim.record.all) {
    for (const { ask } of task
      .eventsOf("ask.opened")
      .filter((opened) => opened.ask.tool === "refund")) {
      const { by, decision } = task.closingOf(ask.id) ?? {};
      if (by && decision !== "reject" && ![IN_BILLING, "admin"].includes(by))
        yield ["somebody outside a call's team decided it", `${task.id} ${ask.id}`];
    }
  }
}
