import { expect } from "vitest";
import { call, clerk, flow, liveReply, status } from "../support/index.ts";
import { accessibilityFaults, press, test } from "./browser.ts";

const details = (page) => () => page.getByRole("complementary").innerText();

test("a task is found by the start of its id or by its user in any case, and deleted", async ({
  page,
  admin,
}) => {
  const task = await admin.run("clerk", "Hello.", { "troika-user": "Zoe" });
  await page.goto("/console#/tasks");
  for (const words of [task.id, task.id.slice(0, 6), "zOE"]) {
    await page.getByLabel("Search").fill(words);
    await expect
      .poll(() => page.getByRole("listitem").allInnerTexts())
      .toEqual([expect.stringContaining("Zoe")]);
  }
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole("listitem").click();
  await press(page, "Delete…");
  await press(page, "Delete");
  await page.getByRole("heading", { name: "Tasks" }).waitFor();
  expect((await admin.send("GET", `/v1/tasks/${task.id}`)).status).toBe(404);
});

test("Back keeps the place in a list, though a new task has come meanwhile", async ({
  page,
  admin,
}) => {
  await admin.configure({ graphs: flow({ only: { value: 1 } }) });
  for (let n = 0; n < 40; n++) await admin.run("flow", `Number ${n}.`);
  await page.goto("/console#/tasks");
  const row = page.getByRole("link", { name: /Number 15\./ });
  await row.evaluate((element) => element.scrollIntoView());
  const place = await row.boundingBox();
  const count = await page.locator("h1 + span").innerText();
  await row.click();
  await admin.run("flow");
  await page.goBack();
  await expect.poll(() => page.locator("h1 + span").innerText()).not.toBe(count);
  await expect.poll(() => row.boundingBox()).toEqual(place);
});

test("the time of a call grows while it is open", async ({ page, admin, world }) => {
  await admin.configure(clerk(world.model([liveReply().response])));
  const task = await admin.start("clerk");
  await page.clock.install();
  await page.goto(`/console#/tasks/${task.id}`);
  const round = page.getByRole("button", { name: /^round model/ });
  await round.waitFor();
  await page.clock.fastForward(25_000);
  await expect.poll(() => round.innerText()).toMatch(/[23]\d\.\d s/);
  await press(page, "Cancel");
  await page.getByRole("button", { name: "Delete…" }).waitFor();
});

test("a limit grows when staff go on, an attempt says why it failed, and a run has an address", async ({
  page,
  admin,
  world,
}) => {
  const find = world.service((_request, n) => (n === 0 ? status(503) : {}));
  const main = world.model([call("find", { n: 1 }), call("find", { n: 2 }), "Done."]);
  await admin.configure(clerk(main, { find }, { limits: { modelCalls: 2 }, onLimit: "ask" }));
  const task = await admin.run("clerk");
  await page.goto(`/console#/tasks/${task.id}`);
  await press(page, "Continue");
  await page.getByText("3 of 4 this turn").waitFor();
  await page.getByRole("button", { name: /^find.*2 attempts/ }).click();
  await page.reload();
  await expect.poll(details(page)).toMatch(/find at event \d+: .*503/);
  expect(await accessibilityFaults(page)).toEqual([]);
});

const sizes = (last) =>
  flow({
    size: { value: "${input}", next: "pick" },
    pick: {
      switch: [
        { when: "state.size == 1", next: last },
        { when: "state.size == 2", next: last },
        { next: "end" },
      ],
    },
    [last]: { value: "Packed." },
  });

test("a path shows the case that held, over the graph that its turn ran on", async ({
  page,
  admin,
}) => {
  await admin.configure({ graphs: sizes("pack") });
  const task = await admin.run("flow", 2);
  await admin.configure({ graphs: sizes("wrap") });
  await page.goto(`/console#/tasks/${task.id}?tab=path`);
  await expect.poll(() => page.locator("[data-node=pack]").textContent()).toContain("1×");
  const lit = await page.locator("[data-taken=true] text").allTextContents();
  expect(lit).toEqual(["size == 2"]);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("no arrow of the shop's graphs runs behind a box", async ({ page }) => {
  for (const name of ["support", "quote", "report", "retry_source"]) {
    await page.goto(`/console#/graphs/${name}`);
    const hidden = await page.getByLabel(`The graph ${name}`).evaluate((svg) => {
      const boxes = [...svg.querySelectorAll(".box rect")].map((box) =>
        box.getBoundingClientRect(),
      );
      const isCovered = ({ x, y }) =>
        boxes.some(
          (box) => x > box.left + 2 && x < box.right - 2 && y > box.top + 2 && y < box.bottom - 2,
        );
      const pointsOf = (path) =>
        Array.from({ length: path.getTotalLength() / 2 }, (_, step) =>
          path.getPointAtLength(step * 2).matrixTransform(path.getScreenCTM()),
        );
      return [...svg.querySelectorAll(".arrow path")]
        .filter((path) => pointsOf(path).some(isCovered))
        .map((path) => path.parentElement.textContent);
    });
    expect({ name, hidden }).toEqual({ name, hidden: [] });
  }
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a fork shows the state, and refuses a key that the graph lacks", async ({ page, admin }) => {
  await admin.configure({ graphs: sizes("pack") });
  const task = await admin.run("flow", 2);
  await page.goto(`/console#/tasks/${task.id}`);
  await page.getByRole("button", { name: /^pick node/ }).click();
  await press(page, "Fork from here…");
  await expect.poll(() => page.getByRole("dialog").innerText()).toContain('"size": 2');
  await page.getByLabel(/Changes to the state/).fill('{ "sise": 3 }');
  await press(page, "Fork");
  await page.getByText('Did you mean "size"?').waitFor();
  await page.getByLabel(/Changes to the state/).fill('{ "size": 3 }');
  await press(page, "Fork");
  await page.getByRole("link", { name: /forked from/ }).waitFor();
  await page.getByRole("button", { name: "Delete…" }).waitFor();
  expect(await page.getByRole("button", { name: /^pack node/ }).count()).toBe(0);
});
