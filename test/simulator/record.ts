import { canonical } from "../../src/util/json.ts";
import { MIXES } from "./mixes.ts";
import { Simulation } from "./simulation.ts";

const ARTICLE = { id: "kettles", title: "Kettles", text: "A kettle boils.", format: "text" };

/** Plays a seed, and gives every journal, every view and all that was sent out, one item a line. */
export async function recordOf(seed) {
  const mixes = Object.values(MIXES);
  const simulation = new Simulation(seed, mixes[seed % mixes.length]);
  const { rig, outside, sessions } = simulation;
  await rig.serviceObject("knowledge", "help").instance.put([ARTICLE]);
  const lines = [];
  try {
    await simulation.storm();
    await simulation.calm();
  } catch (thrown) {
    lines.push(thrown.message);
  }
  for (const { task, user } of sessions) {
    const rows = task.object.db.prepare("SELECT events FROM journal ORDER BY seq").all();
    lines.push(...rows.flatMap(({ events }) => JSON.parse(events)));
    lines.push(await task.view(), await task.view(user), await task.query("messages"));
    lines.push(...(await task.events()), await task.query("events", { after: 0 }, user));
  }
  lines.push(...outside.model.requests.map(({ body }) => body), ...outside.received);
  return [...lines, ...outside.webhooks].map(canonical);
}
