import { cpSync, globSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { expect, onTestFinished, test } from "vitest";
import { folder, run, troika } from "../support/cli.ts";
import { call, clerk, status } from "../support/index.ts";
import { client, listen } from "../support/server.ts";

/** Cloudflare allows far more, but every Worker must read its bundle as it starts, so growth should be a decision. */
const MOST_GZIPPED_BYTES = 1.25 * 2 ** 20;

/** One Miniflare with a Worker for each tenant, each on its own port. */
async function serve(keys) {
  const classes = {
    TROIKA_TASK: "Task",
    TROIKA_TENANT: "Tenant",
    TROIKA_GATE: "Gate",
    SHOP: "Shop",
  };
  const objects = Object.entries(classes).map(([name, className]) => [
    name,
    { className, useSQLite: true },
  ]);
  const workers = Object.entries(keys).map(([name, key]) => ({
    name,
    modulesRoot: `.wrangler/tenants/${name}`,
    modules: [
      { type: "ESModule", path: `.wrangler/tenants/${name}/worker.js` },
      ...globSync(`.wrangler/tenants/${name}/*-*.{md,html}`).map((path) => ({
        type: "Text",
        path,
      })),
    ],
    compatibilityDate: "2026-12-01",
    durableObjects: Object.fromEntries(objects),
    bindings: {
      TROIKA_ADMIN_KEY: key,
      MODEL_URL: "https://stand-in.invalid/v1",
      MODEL_NAME: "stand-in",
    },
    unsafeDirectSockets: [{ host: "127.0.0.1" }],
  }));
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({ cf: false, workers, handleStructuredLogs() {} }),
  );
  onTestFinished(() => miniflare.dispose());
  return (name, key = keys[name]) =>
    miniflare.unsafeGetDirectURL(name).then(({ origin }) => client(origin, key));
}

test("two tenants' bundles run side by side, and what is one's means nothing to the other", async () => {
  const deployed = await troika(["deploy", "--all", "--dry-run"]);
  expect(deployed).toMatchObject({
    code: 0,
    err: expect.stringMatching(/^north lacks secrets: TROIKA_ADMIN_KEY\./),
  });
  for (const name of ["north", "south"]) {
    expect(gzipSync(readFileSync(`.wrangler/tenants/${name}/worker.js`)).length).toBeLessThan(
      MOST_GZIPPED_BYTES,
    );
  }

  const reach = await serve({ north: "north-key", south: "south-key" });
  const [north, south] = [await reach("north"), await reach("south")];
  expect((await north.ok("GET", "/v1/config")).config).toMatchObject({
    system: expect.stringContaining("North"),
    redact: ["email", "card"],
  });
  expect((await south.ok("GET", "/v1/config")).config.agents.clerk.tools).not.toContain("refund");
  expect((await south.run("clerk", "Where is C-3001?")).output).toContain("delivered");

  const world = await listen();
  onTestFinished(world.close);
  const slow = world.service(status(202), { callback: true });
  await north.configure(clerk(world.model([call("slow"), "Done."]), { slow }));
  const ann = await north.as("ann");
  const task = await ann.run("clerk");
  const callback = new URL(slow.calls[0].headers.get("troika-callback")).pathname;

  expect((await client(south.url, ann.token).send("GET", "/v1/me")).status).toBe(401);
  expect((await client(south.url, north.token).send("GET", "/v1/me")).status).toBe(401);
  expect((await south.send("GET", `/v1/tasks/${task.id}`)).status).toBe(404);
  expect((await south.send("POST", callback, { result: 1 })).status).toBe(404);
  await north.ok("POST", callback, { result: 1 });
  expect((await ann.rest(task)).status).toBe("done");
});

test("the example passes wrangler's dry run in under 1.25 MiB", async () => {
  const outdir = folder();
  expect((await run("npx", ["wrangler", "deploy", "--dry-run", "--outdir", outdir])).code).toBe(0);
  expect(gzipSync(readFileSync(join(outdir, "worker.js"))).length).toBeLessThan(MOST_GZIPPED_BYTES);
});

/** Stands in for wrangler's command, as if Cloudflare held MODEL_KEY, and prints what it is to deploy. */
const WRANGLER = `
  const { readFileSync } = require("node:fs");
  const given = (flag) => JSON.parse(readFileSync(process.argv[process.argv.indexOf(flag) + 1]));
  const { name, routes } = given("--config");
  const answers = { secret: [{ name: "MODEL_KEY" }], deployments: { versions: [] } };
  console.log(JSON.stringify(answers[process.argv[2]] ?? [name, routes, given("--secrets-file")]));`;

function project(tenants) {
  const cwd = folder({
    "wrangler.toml": 'name = "desk"\nmain = "worker.ts"\nroutes = ["desk.example/*"]',
    "tsconfig.json": { compilerOptions: { paths: { "troika-agents": [resolve("src/index.ts")] } } },
    "node_modules/wrangler/package.json": {},
    "node_modules/wrangler/bin/wrangler.js": WRANGLER,
    ...Object.fromEntries(Object.entries(tenants).map(([file, text]) => [`tenants/${file}`, text])),
  });
  for (const file of ["worker.ts", "tools.ts", "troika.yaml"])
    cpSync(`cli/template/${file}.txt`, join(cwd, file));
  return cwd;
}

const secrets = (key) =>
  `TROIKA_ADMIN_KEY=${key.repeat(16)}\r\nMODEL_URL=https://m.example\r\nMODEL_NAME=m\r\n`;

test("each tenant is deployed under its own name, routes and secrets", async () => {
  const cwd = project({
    "a.yaml": "",
    "a.env": `\uFEFF${secrets("1")}`,
    "b.yaml": "wrangler: { routes: [b.example/*] }",
    "b.env": secrets("2"),
  });
  const { out } = await troika(["deploy", "--all"], { cwd });
  expect(
    out
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    ["desk-a", null, { TROIKA_ADMIN_KEY: "1".repeat(16) }],
    ["desk-b", ["b.example/*"], { TROIKA_ADMIN_KEY: "2".repeat(16) }],
  ]);
  expect(readdirSync(cwd).filter((file) => file.startsWith(".wrangler."))).toEqual([]);
});

test.for([
  [
    "a missing secret",
    { "b.env": `TROIKA_ADMIN_KEY=${"2".repeat(16)}` },
    "b lacks secrets: MODEL_URL, MODEL_NAME.",
  ],
  ["another's admin key", { "b.env": secrets("1") }, "a and b have the same TROIKA_ADMIN_KEY"],
  [
    "a fault in its overrides",
    { "b.yaml": "agents:\n  assistant: { model: mian }" },
    "tenants/b.yaml:2:16: ",
  ],
  [
    "an override that breaks the base",
    { "b.yaml": "models: null" },
    "troika.yaml:11:5: agents.assistant.model: for b: ",
  ],
])("a tenant with %s stops all before any is deployed", async ([, files, message]) => {
  const cwd = project({ "a.yaml": "", "a.env": secrets("1"), "b.yaml": "", ...files });
  expect(await troika(["deploy", "--all"], { cwd })).toEqual({
    code: 1,
    out: "",
    err: expect.stringContaining(message),
  });
});

test.for([
  ["[]", 0],
  ["[one.example/*]", 1],
])("two tenants whose routes are both %s exit with %i", async ([routes, exit]) => {
  const yaml = `wrangler: { routes: ${routes} }`;
  const cwd = project({
    "a.yaml": yaml,
    "a.env": secrets("1"),
    "b.yaml": yaml,
    "b.env": secrets("2"),
  });
  expect((await troika(["deploy", "--all"], { cwd })).code).toBe(exit);
});
