import * as fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../src/testing/index.ts";
import { randomGraphs } from "../support/graphs.ts";
import { clerk, Rig, status } from "../support/index.ts";

test("a random graph ends, fires each join once, and replays the same, whatever order its calls end in", () =>
  fc.assert(
    fc.asyncProperty(fc.nat(), async (seed) => {
      const random = seeded(seed);
      const rig = new Rig({ seed });
      const later = (answer) => () =>
        rig.clock.sleep(random() * 5000).then(() => (random() < 0.15 ? status(404) : answer));
      const config = clerk(rig.model(later("Said.")), { look: rig.service(later("Found.")) });
      const leaves = [{ agent: "clerk" }, { tool: "look", input: {} }];
      const task = await rig
        .configure({ ...config, graphs: randomGraphs(random, leaves) })
        .run("flow");
      while (task.asks.length > 0) {
        const { id } = task.asks[Math.floor(random() * task.asks.length)];
        await task.answer("reply", { askId: id, value: "Replied." });
      }
      expect(["done", "failed", "stopped"]).toContain(task.status);

      const open = new Set();
      for (const { type, path } of await task.events()) {
        if (type === "node.started") open.add(path);
        if (type !== "node.finished") continue;
        expect(open.delete(path), `${path} finishes once`).toBe(true);
        expect([...open].filter((inner) => inner.startsWith(`${path}/`))).toEqual([]);
      }
      expect(open.size).toBe(0);
      await rig.audit();
    }),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 150) },
  ));
