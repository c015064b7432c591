import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { Validator } from "@cfworker/json-schema";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { folder, run } from "../support/cli.ts";
import { wranglerDev } from "../support/dev.ts";
import { blocksIn } from "../support/docs.ts";
import { client } from "../support/server.ts";

async function sh(command, cwd, input = "") {
  const { code, out, err } = await run("bash", ["-ec", command], { cwd, input });
  expect(code, `${command}\n${out}${err}`).toBe(0);
  return out;
}

const INSTALL = "npm install --no-audit --no-fund";

test("from the tarball, a new project takes a TypeScript tool and finishes a task through it", async () => {
  const cwd = folder();
  await sh(`npm pack --pack-destination ${cwd}`);
  await sh(`${INSTALL} ./troika-agents-*.tgz && npx troika init && ${INSTALL}`, cwd);
  const read = (file) => readFileSync(join(cwd, file), "utf8");

  const [worker] = blocksIn("docs/start.md", "ts");
  const [graph] = blocksIn("docs/start.md", "yaml fragment");
  writeFileSync(join(cwd, "worker.ts"), worker);
  writeFileSync(join(cwd, "troika.yaml"), read("troika.yaml") + graph);
  await sh("npx tsc && npx troika check", cwd);

  const schema = new Validator(
    JSON.parse(read("node_modules/troika-agents/dist/schema.json")),
    "7",
  );
  expect(schema.validate(parse(readFileSync("examples/shop/troika.yaml", "utf8"))).errors).toEqual(
    [],
  );
  expect(schema.validate({ agents: { clerk: { modle: "main" } } }).valid).toBe(false);

  await using dev = await wranglerDev({ cwd });
  const admin = client(dev.url, parseEnv(read(".dev.vars")).TROIKA_ADMIN_KEY);
  expect(await admin.run("postage", { grams: 1200 })).toMatchObject({
    status: "done",
    output: { price: 8 },
  });
  expect(await sh(`npx troika chat hello --url ${dev.url}`, cwd, "a b\n")).toContain("2 words");
  expect(await sh(`npx troika eval --url ${dev.url}`, cwd)).toMatch(/pass rate +100%/);
  expect((await admin.send("GET", "/console/script.js")).status).toBe(200);
  expect(
    await sh(
      "mkdir tenants && touch tenants/acme.yaml && npx troika deploy --all --dry-run 2>&1",
      cwd,
    ),
  ).toMatch(
    /^acme lacks secrets: TROIKA_ADMIN_KEY, MODEL_URL, MODEL_NAME, MODEL_KEY\..*Total Upload/s,
  );
});

test("from a git URL, the package builds itself and makes a project that works", async () => {
  const [cwd, repository] = [folder(), folder()];
  const filter = (path) => !/(^|\/)(node_modules|\.node|\.git|\.wrangler)$/.test(path);
  cpSync(".", repository, { recursive: true, filter });
  await sh(
    "git init -q && git add . && git -c user.name=test -c user.email=test@test.invalid commit -qm All",
    repository,
  );
  await sh(`${INSTALL} git+file://${repository} && npx troika init && ${INSTALL}`, cwd);
  expect(await sh("npx tsc && npx troika check && npx wrangler deploy --dry-run", cwd)).toContain(
    "Total Upload",
  );
});
