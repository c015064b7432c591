import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { parse, stringify } from "yaml";
import { test } from "../support/chats.ts";
import { folder, troika, troikaFor } from "../support/cli.ts";
import { troikaInProcess } from "../support/cli-in-process.ts";

const deployedBy = async (admin) => (await admin.ok("GET", "/v1/config/versions/deployed")).config;
const read = (...path) => readFileSync(join(...path), "utf8");
const pullInto =
  (cwd, { url, token }) =>
  (...flags) =>
    troikaInProcess(["config", "pull", ...flags], {
      cwd,
      env: { TROIKA_URL: url, TROIKA_TOKEN: token },
    });

test("a pull writes each live change, and loses no edit unless it is forced", async ({
  shop: { admin },
}) => {
  const deployed = await deployedBy(admin);
  const cwd = folder({ "troika.yaml": `# Ours.\n\n${stringify(deployed)}` });
  const pull = pullInto(cwd, admin);
  for (const runningTasks of [7, 8]) {
    await admin.ok("PUT", "/v1/config", { ...deployed, runningTasks });
    expect((await pull()).out).toContain("These changed:\n  runningTasks\n");
    expect(parse(read(cwd, "troika.yaml"))).toEqual({ ...deployed, runningTasks });
  }

  const pulled = read(cwd, "troika.yaml");
  expect(pulled).toMatch(/^# Ours\./);
  const edited = `${pulled}askTimeoutSeconds: 5\n`;
  writeFileSync(join(cwd, "troika.yaml"), edited);
  expect(await pull()).toMatchObject({ code: 1, err: expect.stringMatching(/askTimeoutSeconds/) });
  expect(read(cwd, "troika.yaml")).toBe(edited);
  await pull("--force");
  expect(read(cwd, "troika.yaml")).toBe(pulled);
});

test("a tenant's changes go into its own file", async ({ shop: { admin } }) => {
  const deployed = await deployedBy(admin);
  const own = "wrangler: { name: acme } # Theirs.\n";
  const cwd = folder({ "troika.yaml": stringify(deployed), "tenants/acme.yaml": own });
  await admin.ok("PUT", "/v1/config", { ...deployed, runningTasks: 7 });
  const pull = pullInto(cwd, admin);
  expect(await pull()).toMatchObject({ code: 1, err: expect.stringMatching(/--tenant.*acme/) });
  await pull("--tenant", "acme");
  expect(read(cwd, "tenants/acme.yaml")).toBe(`${own}runningTasks: 7\n`);
  expect(read(cwd, "troika.yaml")).toBe(stringify(deployed));
});

test("a pull refuses a config that is written in code", async () => {
  const cwd = folder({
    "wrangler.toml": 'name = "shop"\nmain = "worker.ts"\n',
    "tsconfig.json": { compilerOptions: { paths: { "troika-agents": [resolve("src/index.ts")] } } },
    "worker.ts": 'import { troika } from "troika-agents"; troika({ config: { system: "Hi." } });',
  });
  expect(await troikaInProcess(["config", "pull"], { cwd })).toMatchObject({
    code: 1,
    err: expect.stringContaining("written in its code"),
  });
});

test("doctor names the keys that differ from the last deployed file", async ({
  shop: { admin },
}) => {
  await admin.ok("PUT", "/v1/config", { runningTasks: 7 });
  const { code, out } = await troikaFor(admin)(["doctor"], { cwd: folder() });
  expect(code).toBe(0);
  expect(out).toMatch(/runningTasks.*"Deploys keep live changes" in CHANGELOG.md/);
});

test("check gives upgrade notes until package.json says that they are not needed", async () => {
  const files = { "troika.yaml": "confirmWords: [ja]\n" };
  const upgraded = folder({ ...files, "package.json": { troika: { upgradedTo: 3 } } });
  expect(await troikaInProcess(["check"], { cwd: folder(files) })).toMatchObject({
    code: 0,
    err: expect.stringMatching(/confirmWords: .*"Confirming in words" in CHANGELOG.md/),
  });
  expect(await troikaInProcess(["check"], { cwd: upgraded })).toMatchObject({ code: 0, err: "" });
});

test("init records the release for a new config, and not for one that it finds", async () => {
  const [fresh, old] = [folder(), folder({ "troika.yaml": "" })];
  for (const cwd of [fresh, old]) await troika(["init"], { cwd });
  expect(read(fresh, "package.json")).toContain("upgradedTo");
  expect(read(old, "package.json")).not.toContain("upgradedTo");
});
