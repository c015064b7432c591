import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { expect } from "vitest";
import { call, clerk } from "../support/index.ts";
import { conversation, member, press, say, test } from "./browser.ts";

test("the React page chats, approves, shows a card, and hears of a staff reply", async ({
  running,
  admin,
  world,
}) => {
  const entryPoints = ["examples/react/main.tsx"];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  const site = world.mount(({ url }) => {
    const isScript = url.endsWith(".js");
    const body = isScript ? outputFiles[0].text : readFileSync("examples/react/index.html");
    return new Response(body, {
      headers: { "content-type": isScript ? "text/javascript" : "text/html" },
    });
  });
  const pay = world.service(
    { id: "R-7" },
    { effect: "write", approval: "user", show: { receipt: "${result.id}" } },
  );
  const main = world.model([call("pay", { sum: 9 }), "Paid."]);
  await admin.configure({ ...clerk(main, { pay }), cors: [world.origin] });
  const ann = await admin.as("ann");
  const page = await running.browser.newPage();
  await page.goto(`${site}/#${new URLSearchParams({ url: admin.url, token: ann.token })}`);

  await say(page, "Pay.");
  await press(page, "Yes");
  await expect.poll(conversation(page)).toMatch(/R-7.*Paid\./s);
  const [task] = (await ann.ok("GET", "/v1/tasks?chat=first")).tasks;
  await (await member(admin, "Sam")).ok("POST", `/v1/tasks/${task.id}/replies`, {
    text: "Sam here.",
  });
  await expect.poll(conversation(page)).toContain("Sam here.");
  await page.reload();
  await expect.poll(conversation(page)).toMatch(/^Pay\..*Paid\.\s+Sam here\.$/s);
  expect(pay.calls).toHaveLength(1);
  await page.close();
});
