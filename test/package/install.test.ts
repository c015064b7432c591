import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { Validator } from "@cfworker/json-schema";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { folder, run } from "../support/cli.ts";
import { wranglerDev } from "../support/dev.ts";
import { blocksIn, blocksOf, PAGES } from "../support/docs.ts";
import { call } from "../support/index.ts";
import { client, listen } from "../support/server.ts";

async function sh(command, cwd, input = "") {
  const { code, out, err } = await run("bash", ["-ec", command], { cwd, input });
  expect(code, `${command}\n${out}${err}`).toBe(0);
  return out;
}

const INSTALL = "npm install --no-audit --no-fund";

/** Does what the tutorial says, beside a folder `troika` that has the tarball. Returns what was printed. */
async function followTutorial(root, model) {
  const cwd = join(root, "my-agents");
  let printed = "";
  for (const { mark, text, file, appendTo } of blocksOf("docs/start.md")) {
    if (file) mkdirSync(dirname(join(cwd, file)), { recursive: true });
    if (file) writeFileSync(join(cwd, file), text);
    if (appendTo) appendFileSync(join(cwd, appendTo), `\n${text}`);
    if (mark === "sh run") printed += await sh(text, existsSync(cwd) ? cwd : root);
    if (mark !== "sh served") continue;
    appendFileSync(join(cwd, ".dev.vars"), `MODEL_URL=${model.toJSON().baseUrl}\n`);
    await using dev = await wranglerDev({ cwd });
    printed += await sh(`export TROIKA_URL=${dev.url}\n${text}`, cwd);
  }
  return printed;
}

test("from the tarball, the tutorial leads to a support agent that works, is tested and builds", async () => {
  const root = folder({ "troika/.keep": "" });
  const cwd = join(root, "my-agents");
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  await sh(`npm pack --pack-destination ${root}/troika`);
  const world = await listen();
  onTestFinished(world.close);
  const order = { number: "A-1001" };
  const model = world.model(({ prompt, offered, results }) => {
    if (prompt.includes("A-1001"))
      return [call("find_order", order), call("refund", order)][results.length] ?? "Refunded.";
    if (results.length > 0 || offered.length === 0) return results[0] ?? "Hello.";
    return offered.includes("help")
      ? call("help", { query: "return" })
      : call(offered[0], { city: "Oslo" });
  });

  expect(await followTutorial(root, model)).toMatch(
    /3 passed.*2 passed.*pass rate +100%.*Total Upload/s,
  );

  await using dev = await wranglerDev({ cwd });
  const admin = client(dev.url, parseEnv(read(".dev.vars")).TROIKA_ADMIN_KEY);
  expect((await admin.send("GET", "/")).body).toContain("/widget.js");
  expect((await admin.send("GET", "/console/script.js")).status).toBe(200);
  const visitor = client(dev.url, (await client(dev.url).ok("POST", "/v1/visitors", {})).token);
  const task = await visitor.run("assistant", "Please refund order A-1001.");
  expect((await admin.rest(task)).asks[0].message).toBe("Refund order A-1001 in full?");
  expect((await admin.answer(task, "approve")).output).toBe("Refunded.");
  expect(await sh(`npx troika chat assistant --url ${dev.url}`, cwd, "Returns?\n")).toContain(
    "30 days",
  );

  const release = blocksIn("docs/ci.md", "sh release")[0].replace(/deploy .*/g, "$& --dry-run");
  const tenants = ["STAGING", "PRODUCTION"].map(
    (name) => `${name}_URL=${dev.url} ${name}_KEY=${admin.token}`,
  );
  await sh("mkdir tenants && touch tenants/staging.yaml tenants/production.yaml", cwd);
  expect(await sh(`${tenants.join(" ")}\n${release}\nls backups/*\nrm -r tenants`, cwd)).toMatch(
    /pass rate +100%.*backup\.json/s,
  );

  writeFileSync(join(cwd, "tools.ts"), read("tools.ts").replace('"write"', '"idempotent"'));
  const { err } = await run("npm", ["test"], { cwd });
  expect(err).toContain("refund made its write twice");

  const schema = new Validator(
    JSON.parse(read("node_modules/troika-agents/dist/schema.json")),
    "7",
  );
  expect(schema.validate(parse(readFileSync("examples/shop/troika.yaml", "utf8"))).errors).toEqual(
    [],
  );
  expect(schema.validate({ agents: { clerk: { modle: "main" } } }).valid).toBe(false);
  expect(
    await sh(
      "mkdir tenants && touch tenants/acme.yaml && npx troika deploy --all --dry-run 2>&1",
      cwd,
    ),
  ).toMatch(
    /^acme lacks secrets: TROIKA_ADMIN_KEY, MODEL_URL, MODEL_NAME, MODEL_KEY\..*Total Upload/ms,
  );
});

test("a page that the package ships cites no file that it lacks", async () => {
  const [{ files }] = Object.values(
    JSON.parse(await sh("npm pack --dry-run --json --ignore-scripts")),
  );
  const shipped = files.map(({ path }) => path);
  const lacking = shipped
    .filter((path) => PAGES.includes(path))
    .flatMap((page) => {
      const text = readFileSync(page, "utf8");
      const links = [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, to]) =>
        join(dirname(page), to),
      );
      const paths = text.match(
        /(?<=[` ])(src|test|bench|scripts|examples|widget|cli|console)\/[\w./-]*\w/g,
      );
      return [...links, ...(paths ?? [])];
    })
    .filter((cited) => !shipped.some((path) => path === cited || path.startsWith(`${cited}/`)));
  expect([lacking, shipped.includes("docs/start.md")]).toEqual([[], true]);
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
  await using dev = await wranglerDev({ cwd });
  expect(await sh(`npx troika eval --url ${dev.url}`, cwd)).toMatch(/pass rate +100%/);

  const examples = blocksIn("docs/testing-agents.md", "ts");
  for (const [index, text] of examples.entries())
    writeFileSync(join(cwd, `${index}.test.ts`), text);
  expect(await sh("npm test", cwd)).toContain(`${examples.length + 3} passed`);

  const config = join(cwd, "troika.yaml");
  writeFileSync(config, readFileSync(config, "utf8").replace(/^ +require:.*\n.*\n.*\n/m, ""));
  const { err } = await run("npx", ["vitest", "run", "assistant"], { cwd });
  expect(err).toMatch(/The model broke the scenario.*give_discount/s);
});
