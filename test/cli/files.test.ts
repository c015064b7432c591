import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { readCases } from "../../cli/eval/cases.ts";
import { folder, troika } from "../support/cli.ts";
import { troikaInProcess } from "../support/cli-in-process.ts";

test("check knows the tools in the Worker's code, and draws a graph", async () => {
  const { code, out } = await troika(["check", "--graph", "quote"]);
  expect([code, out]).toEqual([0, expect.stringMatching(/^flowchart TD.*check_stock/s)]);
});

test("check gives each issue's file, line, column and mend", async () => {
  const cwd = folder({
    "troika.yaml": "\uFEFF# Ours.\r\n\r\nagents:\r\n  clerk:\r\n    modle: main\r\n",
  });
  const plain = await troikaInProcess(["check"], { cwd });
  const json = await troikaInProcess(["check", "--json"], { cwd });
  expect(plain.err).toContain(
    'troika.yaml:5:5: agents.clerk.modle: unknown key "modle". Did you mean "model"?',
  );
  expect(JSON.parse(json.out).issues).toContainEqual(
    expect.objectContaining({ line: 5, column: 5 }),
  );
  expect([plain.code, json.code]).toEqual([1, 1]);
});

test("init keeps every file that is there, and all that package.json has", async () => {
  const own = { name: "mine", scripts: { lint: "x" }, dependencies: { wrangler: "4" } };
  const cwd = folder({
    "package.json": own,
    "troika.yaml": "system: Mine.",
    ".gitignore": "notes",
  });
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  expect((await troika(["init"], { cwd })).out).toContain("kept   troika.yaml");
  expect(JSON.parse(read("package.json"))).toMatchObject(own);
  expect(JSON.parse(read("package.json")).devDependencies).not.toHaveProperty("wrangler");
  expect(read(".gitignore")).toMatch(/^notes\n.*\.dev\.vars/s);

  const files = ["troika.yaml", ".dev.vars", ".gitignore", "package.json"];
  const before = files.map(read);
  await troika(["init"], { cwd });
  expect(files.map(read)).toEqual(["system: Mine.", ...before.slice(1)]);
});

test("a wrong use of the command line exits with 2", async () => {
  const runs = await Promise.all(
    [["chekc"], ["deploy"], ["eval", "--threshold", "90"]].map((args) => troika(args)),
  );
  expect(runs.map(({ code }) => code)).toEqual([2, 2, 2]);
});

const CASES = "agent: clerk\ncases:\n  - name: one\n    input: Hi.\n";
const casesIn = (content) => () => readCases(join(folder({ "cases.yaml": content }), "cases.yaml"));

test("a case file with a BOM, CRLF, comments and blank lines reads like a clean one", () => {
  expect(casesIn(`\uFEFF# Ours.\n\n${CASES}\n`.replaceAll("\n", "\r\n"))()).toEqual(
    casesIn(CASES)(),
  );
});

test.for([
  ["tabs", CASES.replace("  -", "\t-"), /:3:1: .*tab/i],
  ["a duplicate key", `${CASES}    input: Ho.`, /:5:5: .*duplicate/],
  ["UTF-16", Buffer.from(`\uFEFF${CASES}`, "utf16le"), /UTF-16/],
  [
    "a misspelt expectation",
    `${CASES}    expect: { contain: [x] }`,
    /:5:15: .*Did you mean "contains"/,
  ],
  [
    "a rule that does not parse",
    `${CASES}    expect: { rule: "output ==" }`,
    /:5:15: .*not a valid expression/,
  ],
  ["no agent", CASES.replace("agent: clerk", ""), /:3:5: .*needs an agent/],
])("a case file with %s is refused by name", ([, content, message]) => {
  expect(casesIn(content)).toThrow(message);
});

test("check prints a warning with its line, and still passes", async () => {
  const cwd = folder({ "troika.yaml": "\nsystem: Write orders as #A-1001\n" });
  const { code, err } = await troikaInProcess(["check"], { cwd });
  expect([code, err]).toEqual([0, expect.stringMatching(/^warning: troika.yaml:2:1: system: /)]);
});

test.for([
  [
    "a config in TypeScript",
    "Task, Gate",
    '{ agents: { clerk: { model: "mian" } } }',
    /^worker.ts:1:1: agents.clerk.model: no model/,
  ],
  [
    "a misspelt import",
    "Task, Gate",
    "{ system: () => tol }",
    /worker.ts:1: No matching export .* "tol"/,
  ],
  ["a class that is not exported", "Task", "{}", /must export Gate/],
])("check finds the fault in %s", async ([, exported, config, message]) => {
  const bindings = ["Task", "Gate"].map((name) => ({ name, class_name: name }));
  const cwd = folder({
    "wrangler.json": { main: "worker.ts", durable_objects: { bindings } },
    "tsconfig.json": { compilerOptions: { paths: { "troika-agents": [resolve("src/index.ts")] } } },
    "troika.yaml": "system: This file is valid, and unused.",
    "worker.ts": `import { tol, troika } from "troika-agents";
      export const { ${exported} } = troika({ config: ${config} });`,
  });
  expect(await troikaInProcess(["check"], { cwd })).toMatchObject({
    code: 1,
    err: expect.stringMatching(message),
  });
});

test("check knows the checks in the Worker's code", async () => {
  const require = [{ check: "fits" }, { check: "fitz" }];
  const cwd = folder({
    "wrangler.json": { main: "worker.ts" },
    "tsconfig.json": { compilerOptions: { paths: { "troika-agents": [resolve("src/index.ts")] } } },
    "troika.yaml": { tools: { pay: { http: { url: "https://pay.example/" }, require } } },
    "worker.ts": `import { troika } from "troika-agents";
      import config from "./troika.yaml";
      export default troika({ config, checks: { fits: () => undefined } }).app;`,
  });
  const { issues } = JSON.parse((await troikaInProcess(["check", "--json"], { cwd })).out);
  expect(issues).toMatchObject([{ message: expect.stringMatching(/no check "fitz".*"fits"/) }]);
});

test.for([
  ["wrangler.json", "eu", "", /^wrangler.json:1:\d+: TROIKA_LOCATION: "eu" is not .* weur, eeur/],
  [
    "a tenant's file",
    "weur",
    "wrangler:\n  vars: { TROIKA_LOCATION: eu }",
    /^tenants.a.yaml:2:11: /,
  ],
])("check names the hints for a wrong location in %s", async ([, location, tenant, message]) => {
  const cwd = folder({
    "wrangler.json": { main: "worker.ts", vars: { TROIKA_LOCATION: location } },
    "tsconfig.json": { compilerOptions: { paths: { "troika-agents": [resolve("src/index.ts")] } } },
    "troika.yaml": "system: Be brief.",
    "tenants/a.yaml": tenant,
    "worker.ts": `import { troika } from "troika-agents";
      import config from "./troika.yaml";
      export default troika({ config }).app;`,
  });
  for (const args of [["check"], ["deploy", "--all", "--dry-run"]]) {
    expect(await troikaInProcess(args, { cwd })).toMatchObject({
      code: 1,
      err: expect.stringMatching(message),
    });
  }
});
