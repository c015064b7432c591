import { expect, onTestFinished, test } from "vitest";
import { folder, run } from "../support/cli.ts";
import { blocksIn } from "../support/docs.ts";
import { ADMIN_KEY, startWorker } from "../support/server.ts";

/** Types a page's calls to the API into a shell, beside a new shop. */
async function typed(page, files, env = {}) {
  const worker = await startWorker();
  onTestFinished(worker.close);
  const script = blocksIn(page, "sh").filter((block) => block.includes("api "));
  const options = { cwd: folder(files), env: { TROIKA_URL: worker.url, ...env } };
  return (await run("bash", ["-ec", script.join("")], options)).out;
}

test("the README's commands answer a ticket, and finish a refund after an approval", async () => {
  const out = await typed("README.md", { ".dev.vars": `TROIKA_ADMIN_KEY=${ADMIN_KEY}\n` });
  expect(out).toMatch(/A-1002.*\n.*refunded \$39\.00/);
});

test("the manual's canary is released, watched and rolled back", async () => {
  const [next] = blocksIn("docs/deployment.md", "yaml");
  const out = await typed(
    "docs/deployment.md",
    { "next.yaml": next },
    { TROIKA_ADMIN_KEY: ADMIN_KEY },
  );
  expect(out).toMatch(/^{"version":"2-\w+"}{"from".*"by":"model".*{"version":"3-\w+"}$/);
});
