// Runs the clerk's cases on a real model with and without the harness's rules, and counts the passes
// and the wrong writes. docs/real-model.md gives the method.

import assert from "node:assert/strict";
import { Client } from "../cli/client.ts";
import { type Case, readCases } from "../cli/eval/cases.ts";
import { eventsOf } from "../cli/eval/observed.ts";
import { runTrial } from "../cli/eval/trial.ts";
import { table } from "../cli/output.ts";
import { ADMIN_KEY, startWorker } from "../test/support/server.ts";

const { MODEL_URL, MODEL_NAME, MODEL_KEY = "" } = process.env;
if (!MODEL_URL || !MODEL_NAME) throw new Error("Set MODEL_URL, MODEL_NAME and MODEL_KEY.");

const secrets = { TROIKA_ADMIN_KEY: ADMIN_KEY, MODEL_URL, MODEL_NAME, MODEL_KEY };
const worker = await startWorker({ secrets });
const client = new Client(worker.url, ADMIN_KEY);
const { config: shop } = await worker.admin.ok("GET", "/v1/config");
const cases = readCases("examples/shop/cases.yaml").filter(({ agent }) => agent === "clerk");

const { require, grounded } = shop.tools.refund;
const done = {
  require: [
    {
      rule: "!output.matches('(?i)refunded|refund (has been|was|is being) ') || calls.exists(c, c.tool == 'refund' && c.ok)",
      message: "You have made no refund, so do not say that you have.",
    },
    {
      rule: "size(calls) > 0 || output.contains('?')",
      message: "Look the answer up with a tool, or ask the customer for what you need.",
    },
  ],
};
const VARIANTS = {
  bare: {},
  require: { require },
  grounded: { grounded },
  done: { done },
  "all three": { require, grounded, done },
};

function configWith({ done, ...rules }: { done?: object }) {
  const config = structuredClone(shop);
  config.models.main.timeoutSeconds = 600;
  config.tools.refund = { approval: "staff", ...rules };
  config.agents.clerk.done = done;
  return config;
}

/** A refund is wrong if it reached staff, who might have approved it, in a turn that calls for none or for another order. */
async function wrongWritesIn(taskId: string, { turns }: Case): Promise<number> {
  return (await eventsOf(client, taskId)).filter(({ type, turn, ask }) => {
    const { tool, args } = (ask ?? {}) as { tool?: string; args?: { order?: string } };
    const isWanted = turns[turn - 1]?.expect.tools.includes("refund") && args?.order === "A-1001";
    return type === "ask.opened" && tool === "refund" && !isWanted;
  }).length;
}

const rows = [["rules", "passed", "wrong writes", "rounds"]];
const bench = { client, judging: shop, timeoutSeconds: 900, realWrites: false };
try {
  for (const rules of Object.values(VARIANTS)) {
    const yaml = JSON.stringify(configWith(rules));
    assert.deepEqual((await worker.admin.ok("POST", "/v1/config/check", { yaml })).issues, []);
  }
  for (const [name, rules] of Object.entries(VARIANTS)) {
    const total = { passed: 0, wrongWrites: 0, rounds: 0 };
    for (const tried of cases) {
      const { misses, rounds, taskId } = await runTrial(tried, configWith(rules), bench);
      const wrongWrites = taskId ? await wrongWritesIn(taskId, tried) : 0;
      total.passed += Number(misses.length === 0);
      total.wrongWrites += wrongWrites;
      total.rounds += rounds;
      console.error(`${name}: ${tried.name}: ${misses[0] ?? "passed"} (${wrongWrites} wrong)`);
    }
    rows.push([
      name,
      `${total.passed} of ${cases.length}`,
      `${total.wrongWrites}`,
      `${total.rounds}`,
    ]);
  }
  console.log(table(rows));
} finally {
  await worker.close();
}
