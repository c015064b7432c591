import { expect } from "vitest";
import { clerk } from "../support/index.ts";
import { startHost } from "../support/server.ts";
import { conversation, say, test } from "./browser.ts";

test("under a prefix, a visitor chats in the widget and staff see it in the console", async ({
  running: { browser, world },
}) => {
  await using mounted = await startHost("/agents");
  const { admin } = mounted;
  await admin.configure({
    ...clerk(world.model(["*Good* day."]), {}, { visitors: true }),
    visitors: { daily: { tokens: 1e6 } },
    cors: [world.origin],
  });
  await using page = await browser.newPage();
  const failed = [];
  page.on(
    "response",
    (each) =>
      each.url().startsWith(mounted.host.url) && each.status() >= 400 && failed.push(each.url()),
  );

  const html = `<script src="${admin.url}/widget.js" data-agent="clerk"></script>`;
  await page.goto(
    world.mount(() => new Response(html, { headers: { "content-type": "text/html" } })),
  );
  await page.getByRole("button", { name: /^Open the chat/ }).click();
  await say(page, "Hello.");
  await expect.poll(conversation(page)).toContain("Good day.");

  await page.goto(`${admin.url}#key=${admin.token}`);
  await page.getByRole("link", { name: "Tasks" }).click();
  await page.getByRole("link", { name: /Hello\./ }).click();
  await expect.poll(conversation(page)).toContain("*Good* day.");
  expect(failed).toEqual([]);
});
