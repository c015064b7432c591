import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { merged } from "../../cli/merge.ts";
import { folder, run } from "../support/cli.ts";
import { blocksIn } from "../support/docs.ts";
import { ADMIN_KEY, startWorker } from "../support/server.ts";

/** Types a page's calls to the API into a shell, beside a new shop. */
async function typed(page, files, env = {}, between = "") {
  const worker = await startWorker();
  onTestFinished(worker.close);
  const script = blocksIn(page, "sh").filter((block) => block.includes("api "));
  const options = { cwd: folder(files), env: { TROIKA_URL: worker.url, ...env } };
  return (await run("bash", ["-ec", script.join(between)], options)).out;
}

test("the shop's commands answer a ticket, and finish a refund after an approval", async () => {
  const out = await typed("docs/shop.md", { ".dev.vars": `TROIKA_ADMIN_KEY=${ADMIN_KEY}\n` });
  expect(out).toMatch(/A-1002.*\n.*refunded \$39\.00/);
});

test("the manual's canary is released, watched and rolled back", async () => {
  const changes = parse(blocksIn("docs/deployment.md", "yaml fragment").at(-1));
  // The Worker here is the shop's, which lacks the template's tools.
  const { tools, ...template } = parse(
    readFileSync("cli/template/troika.yaml.txt", "utf8")
      .replaceAll("count_words", "check_stock")
      .replace("give_discount, ", ""),
  );
  const edited = merged(template, changes);
  const out = await typed(
    "docs/deployment.md",
    { edited },
    { TROIKA_ADMIN_KEY: ADMIN_KEY },
    "grep -q Kettle next.yaml; cp edited next.yaml\n",
  );
  expect(out).toMatch(/^{"version":"2-\w+"}{"from".*"by":"route".*{"version":"3-\w+"}$/);
});

/** Types the commands that open a guide, with this clone's command line in place of npx. */
async function opened(page, addresses, files = {}) {
  const npx = `npx() { "${process.execPath}" "${resolve("cli/main.ts")}" "\${@:2}"; }\n`;
  const script = blocksIn(page, "sh")[0].replace(/https:\S+/g, (url) => addresses[url]);
  const env = { TROIKA_URL: Object.values(addresses)[0], TROIKA_ADMIN_KEY: ADMIN_KEY };
  const { code, out, err } = await run("bash", ["-ec", npx + script], { cwd: folder(files), env });
  expect(code, err).toBe(0);
  return out;
}

test("the manual's backup moves a task to another deployment", async () => {
  const [old, next] = [await startWorker(), await startWorker()];
  onTestFinished(old.close);
  onTestFinished(next.close);
  const { id, output } = await old.admin.run("clerk", "Hello.");
  await expect.poll(async () => (await old.admin.ok("GET", "/v1/tasks")).tasks).toHaveLength(1);

  const addresses = { "https://old.shop.example": old.url, "https://new.shop.example": next.url };
  await opened("docs/backups.md", addresses);
  expect(await next.admin.ok("GET", `/v1/tasks/${id}`)).toMatchObject({ output });
});

test("the manual's backtest runs on the shop's config", async () => {
  const shop = await startWorker();
  onTestFinished(shop.close);
  const files = { "next.yaml": readFileSync("examples/shop/troika.yaml", "utf8") };
  expect(await opened("docs/backtest.md", { shop: shop.url }, files)).toMatch(/0 tasks/);
});
