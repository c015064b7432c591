import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createTestHarness } from "wrangler";
import { folder, troikaFor } from "../support/cli.ts";
import { ADMIN_KEY, client } from "../support/server.ts";

const WRANGLER = readFileSync("cli/template/wrangler.toml.txt", "utf8").replace("{name}", "shop");
const RING = `ring: tool({ description: "Rings.", parameters: z.object({}), run: () => null })`;

function workerWith(config, tools) {
  const root = folder({
    "wrangler.toml": WRANGLER,
    "worker.ts": `import { tool, troika, z } from ${JSON.stringify(resolve("src/index.ts"))};
      export const { app, Task, Tenant, Gate } = troika({ config: ${JSON.stringify(config)}, tools: { ${tools} } });
      export default app;`,
  });
  const secrets = { TROIKA_ADMIN_KEY: ADMIN_KEY };
  return { workers: [{ configPath: join(root, "wrangler.toml"), secrets }] };
}

test("a live config that new code makes faulty stays in force, with a warning", async () => {
  const harness = createTestHarness(workerWith({ system: "One." }, RING));
  onTestFinished(() => harness.close());
  const connect = async () => client((await harness.listen()).url.origin, ADMIN_KEY);
  const graphs = { bell: { start: "ring", nodes: { ring: { tool: "ring" } } } };
  await (await connect()).configure({ system: "One.", graphs });

  await harness.update(workerWith({ system: "Two." }, ""));
  const admin = await connect();
  const { config } = await admin.ok("GET", "/v1/config");
  expect(config).toEqual({ system: "Two.", graphs });
  expect(await troikaFor(admin)(["doctor"])).toMatchObject({
    code: 0,
    out: expect.stringMatching(/Warnings.*\n +graphs.bell.nodes.ring.tool .*stays in force/),
  });
  expect((await admin.send("PUT", "/v1/config", config)).status).toBe(400);

  await admin.ok("POST", "/v1/config/rollback", { version: "deployed" });
  expect((await admin.ok("GET", "/v1/config")).config).toEqual({ system: "Two." });
});
