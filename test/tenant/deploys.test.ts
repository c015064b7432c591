import { readFileSync } from "node:fs";
import { digest } from "../../src/util/text.ts";
import { load, restore } from "../stored/restore.ts";
import { expect, test } from "../support/index.ts";

const documentOf = (system) => ({ text: JSON.stringify({ system }) });
const systemOf = (rig) => JSON.parse(rig.tenant.versions.current().text).system;

/** A Worker hands over the config that it was deployed with. */
const offer = (rig, system, servingSince = rig.clock.time) =>
  rig.tenant.takeDeployed({ document: documentOf(system), servingSince });

test("a new Worker's config holds at once, while the Tenant still runs the old code", ({ rig }) => {
  offer(rig, "new");
  expect(systemOf(rig)).toBe("new");
  expect(rig.tenant.versions.list(1)).toMatchObject([{ by: "deploy" }]);
});

test("a Worker of the deploy before does not bring its config back", async ({ rig }) => {
  const longAgo = rig.clock.time;
  offer(rig, "old");
  await rig.clock.advance(3_600_000);
  offer(rig, "new");

  await rig.clock.advance(30_000);
  offer(rig, "old");
  await rig.clock.advance(240_000);
  offer(rig, "old", longAgo);
  expect(systemOf(rig)).toBe("new");
});

test("a rollback of the Worker brings back its config, as a new version", async ({ rig }) => {
  offer(rig, "old");
  offer(rig, "new");
  const newSince = rig.clock.time;
  await rig.clock.advance(120_000);
  offer(rig, "old");
  offer(rig, "new", newSince);
  expect([systemOf(rig), rig.tenant.versions.list(9).length]).toEqual(["old", 4]);
});

test("a rollback within a minute holds once the Tenant starts on its code", ({ rig }) => {
  offer(rig, "new");
  rig.tenantObject.crash();
  expect(rig.tenantObject.instance.versions.current().text).toBe("{}");
});

test("a deploy that leaves the file as it was does not undo a PUT", async ({ rig }) => {
  offer(rig, "deployed");
  rig.configure({ system: "put" });
  await rig.clock.advance(3_600_000);
  offer(rig, "deployed");
  expect(systemOf(rig)).toBe("put");
  offer(rig, "changed");
  expect(systemOf(rig)).toBe("changed");
});

const liveOf = (rig) => JSON.parse(rig.tenant.versions.current().text);
const deploy = (rig, config, source?) =>
  rig.tenant.takeDeployed({
    document: { text: JSON.stringify(config), source },
    servingSince: rig.clock.time,
  });

const http = { url: "https://shop.example/" };
const models = { main: { baseUrl: "https://model.example/", model: "m" } };
const shop = (tools, listed, more = {}) => ({
  models,
  tools,
  agents: { clerk: { model: "main", tools: listed } },
  ...more,
});
const [A, B] = ["https://a.example", "https://b.example"];

test.for([
  {
    story: "changes to different keys of one tool both hold",
    base: { tools: { refund: { http, askWhen: "true" } } },
    live: { tools: { refund: { http, askWhen: "false" } } },
    file: { tools: { refund: { http, askWhen: "true", retries: 1 } } },
    result: { tools: { refund: { http, askWhen: "false", retries: 1 } } },
  },
  {
    story: "a list is one value",
    base: { cors: [] },
    live: { cors: [A] },
    file: { cors: [B] },
    result: { cors: [B] },
    overrode: ["cors"],
  },
  {
    story: "each side's removals hold",
    base: { system: "Hi.", cors: [A] },
    live: { cors: [A] },
    file: { system: "Hi." },
    result: {},
  },
  {
    story: "the same change on both sides overrides nothing",
    base: {},
    live: { system: "Hi." },
    file: { system: "Hi.", cors: [A] },
    result: { system: "Hi.", cors: [A] },
  },
  {
    story: "a file that loses its last tool leaves the tools that a PUT added",
    base: { tools: { old: { http } } },
    live: { tools: { old: { http, retries: 1 }, added: { http } } },
    file: {},
    result: { tools: { added: { http } } },
    overrode: ["tools.old.retries"],
  },
  {
    story: "a removed tool that the file changes comes back whole",
    base: { tools: { refund: { http } } },
    live: { system: "Hi." },
    file: { tools: { refund: { http, retries: 1 } } },
    result: { system: "Hi.", tools: { refund: { http, retries: 1 } } },
    overrode: ["tools.refund"],
  },
  {
    story: "an agent that was given a tool which the file removes comes from the file",
    base: shop({ refund: { http } }, []),
    live: shop({ refund: { http } }, ["refund"], { system: "Hi." }),
    file: shop({}, []),
    result: shop({}, [], { system: "Hi." }),
    overrode: ["agents.clerk.tools"],
  },
  {
    story: "a removed tool that the file begins to use comes back",
    base: shop({ refund: { http }, find: { http } }, []),
    live: shop({ find: { http, retries: 1 } }, []),
    file: shop({ refund: { http }, find: { http } }, ["refund"]),
    result: shop({ refund: { http }, find: { http, retries: 1 } }, ["refund"]),
    overrode: ["tools.refund"],
  },
  {
    story: "what is left of a removed section goes if it cannot stand alone",
    base: { visitors: { daily: { tokens: 9 } } },
    live: { visitors: { daily: { tokens: 9 }, perHour: 1, ttlSeconds: 9 }, system: "Hi." },
    file: {},
    result: { system: "Hi." },
    overrode: ["visitors.perHour", "visitors.ttlSeconds"],
  },
  {
    story: "an issue that the live config already had undoes nothing",
    base: shop({}, []),
    live: shop({}, ["gone"]),
    file: shop({}, [], { system: "Hi." }),
    result: shop({}, ["gone"], { system: "Hi." }),
  },
])("$story", async ({ base, live, file, result, overrode }, { rig }) => {
  deploy(rig, base);
  rig.tenant.putConfig({ text: JSON.stringify(live) }, { by: "ann" });
  await rig.clock.advance(120_000);
  deploy(rig, file);
  expect(liveOf(rig)).toEqual(result);
  expect(rig.tenant.versions.list(1)[0].overrode).toEqual(overrode);
  expect(rig.tenant.audit.list({ limit: 1 }).entries[0].overrode).toEqual(overrode);
});

test("a live change outlasts several deploys, and a rollback of the Worker", async ({ rig }) => {
  offer(rig, "one");
  rig.configure({ system: "one", cors: [A] });
  offer(rig, "two");
  offer(rig, "three");
  await rig.clock.advance(120_000);
  offer(rig, "two");
  expect(liveOf(rig)).toEqual({ system: "two", cors: [A] });
  expect(rig.tenant.versions.find("deployed")).toMatchObject(documentOf("two"));
});

test("a merged version has the comments of both sides", ({ rig }) => {
  deploy(rig, { system: "One." });
  const source = "system: One.\n# Ann set this.\nretentionDays: 30\n";
  const text = JSON.stringify({ system: "One.", retentionDays: 30 });
  rig.tenant.putConfig({ text, source }, { by: "ann" });
  deploy(rig, { system: "Two." }, "system: Two. # Ours.\n");
  expect(rig.tenant.versions.find().source).toBe(
    "system: Two. # Ours.\n# Ann set this.\nretentionDays: 30\n",
  );
});

test.for([1, 2])("a Tenant of format %i keeps its live changes", (format, { rig }) => {
  const { config } = restore(rig.tenantObject, `test/stored/format-${format}/tenant.json`);
  offer(rig, "new");
  expect(liveOf(rig)).toEqual({ ...JSON.parse(config), system: "new" });
});

test("an earlier release's last deploy is found though it made no version", ({ rig }) => {
  const stored = JSON.parse(readFileSync("test/stored/format-2/tenant.json", "utf8"));
  const { text } = stored.rows.configs[1];
  stored.rows.deploys.push({ hash: digest(text), at: stored.at });
  load(rig.tenantObject, stored);
  // The rig's own file is empty, so this deploy removes all that the last one had.
  expect(liveOf(rig)).toEqual({});
  expect(rig.tenant.versions.list(1)).toEqual([
    expect.objectContaining({ by: "deploy", overrode: undefined }),
  ]);
});
