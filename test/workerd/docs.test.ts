import { readFileSync } from "node:fs";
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

test("the README's commands answer a ticket, and finish a refund after an approval", async () => {
  const out = await typed("README.md", { ".dev.vars": `TROIKA_ADMIN_KEY=${ADMIN_KEY}\n` });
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
