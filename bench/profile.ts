// Where the CPU of a round goes, by workerd's sampling profiler.
import { configFor, provider } from "./provider.ts";
import { workerd } from "./workerd.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 20);
const TASKS = 1200 / ROUNDS;

export default async function profile() {
  await using model = await provider();
  await using worker = await workerd();
  await worker.configure(configFor(model));
  const runAll = async () => {
    for (let task = 0; task < TASKS; task++) await worker.run("clerk", `rounds=${ROUNDS}`);
  };
  await runAll();
  const send = await worker.inspector();
  await send("Profiler.enable");
  await send("Profiler.setSamplingInterval", { interval: 100 });
  await send("Profiler.start");
  await runAll();
  const { nodes, samples } = (await send("Profiler.stop")).profile;

  const parents = new Map(nodes.flatMap((node) => (node.children ?? []).map((id) => [id, node])));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const [own, within] = [new Map(), new Map()];
  const count = (counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1);
  const nameOf = ({ callFrame }) => `${callFrame.functionName}:${callFrame.lineNumber + 1}`;
  for (const id of samples) {
    const stack = new Set();
    for (let node = byId.get(id); node; node = parents.get(node.id)) stack.add(nameOf(node));
    count(own, nameOf(byId.get(id)));
    for (const name of stack) count(within, name);
  }
  for (const [title, counts] of Object.entries({ "In itself": own, "With its callees": within })) {
    const top = [...counts].sort(([, a], [, b]) => b - a).slice(0, 60);
    const shares = top.map(([name, n]) => `${((100 * n) / samples.length).toFixed(1)}% ${name}`);
    console.log(`${title}: ${shares.join(", ")}`);
  }
}
