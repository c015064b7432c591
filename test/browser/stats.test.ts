import { expect } from "vitest";
import { status } from "../support/index.ts";
import { accessibilityFaults, test } from "./browser.ts";

const row = (page, name) =>
  page.getByRole("table", { name: "Comparison" }).getByRole("row", { name });

async function tryCanary(admin, name, models, turns) {
  await admin.configure({
    models,
    routes: { pick: { split: { steady: 30, candidate: 70 } } },
    agents: { [name]: { model: "pick", public: true } },
  });
  for (let n = 0; n < turns; n++) await admin.run(name, "Hi.", { "troika-user": `u${n}` });
  const counted = async () => (await admin.ok("GET", `/v1/stats?agent=${name}`)).total.turns;
  await expect.poll(counted).toBe(turns);
}

test("a canary that always falls back is shown as the loser, though it has more turns", async ({
  page,
  admin,
  world,
}) => {
  const candidate = world.model([status(401)], { fallback: "steady" });
  await tryCanary(admin, "shaky", { steady: world.model(["Fine."]), candidate }, 30);
  await page.goto("/console#/stats?by=route&agent=shaky");
  expect(await row(page, /^Fell back/).innerText()).toMatch(/0%\s+100%\s+100% more/);
  expect(await page.getByLabel("Baseline").inputValue()).toBe("pick:steady");
  expect(await row(page, /^Cost a turn/).innerText()).toMatch(/no price\s+no price/);
  await page.getByText("pick:candidate fails or falls back more").waitFor();
  expect(await page.locator(".pair [data-status=done]").count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a difference among a few turns gets no colour, and the choices are in the address", async ({
  page,
  admin,
  world,
}) => {
  const price = { input: 1, output: 1 };
  const steady = world.model(["Fine."], { price });
  await tryCanary(admin, "few", { steady, candidate: world.model([status(400), "Fine."]) }, 8);
  await page.goto("/console#/stats?by=route&agent=few");
  expect(await row(page, /^Completed/).innerText()).toContain("may be chance");
  expect(await row(page, /^Cost a turn/).innerText()).toMatch(/\$0\.0+[1-9]/);
  expect(await page.locator(".pair [data-status]").count()).toBe(0);
  await page.getByLabel("Canary").selectOption("pick:steady");
  await page.reload();
  expect(await page.getByLabel("Canary").inputValue()).toBe("pick:steady");
});

test("days are the reader's own, idle ones count as none, and the period moves with the clock", async ({
  open,
  admin,
  world,
}) => {
  await tryCanary(admin, "west", { steady: world.model(["."]), candidate: world.model(["."]) }, 2);
  const timeZone = "America/Los_Angeles";
  const page = await open(admin, { timezoneId: timeZone, locale: "en-US" });
  await page.clock.install();
  await page.goto("/console#/stats?days=7&agent=west");
  const plot = page.locator(".u-over");
  const legendAt = async (share) => {
    const { width } = await plot.boundingBox();
    await plot.hover({ position: { x: share * width, y: 20 } });
    return page.locator(".u-value").allInnerTexts();
  };
  const today = new Date().toLocaleString("en-US", { timeZone, month: "short", day: "numeric" });
  await expect.poll(() => legendAt(0.99)).toEqual([today, "2"]);
  await expect.poll(() => legendAt(0.5)).toEqual([expect.any(String), "0"]);

  let from = 0;
  page.on("request", (request) => {
    from = Date.parse(new URL(request.url()).searchParams.get("from")) || from;
  });
  await page.getByLabel("Period").selectOption("1");
  await page.getByText("Turns, by hour").waitFor();
  await page.clock.fastForward(5 * 3_600_000);
  await expect.poll(() => from).toBeGreaterThan(Date.now() - 21 * 3_600_000);
});
