// What the widget and the page that it stands on do for each other.

import { expect } from "vitest";
import { call, clerk, flow } from "../support/index.ts";
import { accessibilityFaults, conversation, press, say } from "./browser.ts";
import { opened, test } from "./site.ts";

const VISITORS = { visitors: true };
const add = { description: "Adds to the cart.", client: true, effect: "write", approval: "none" };

test("a message has the page's context, and goes without one that fails, hangs or is too large", async ({
  site,
  world,
}) => {
  const main = world.model((_request, n) => `Answer ${n + 1}.`);
  await site.configure(clerk(main, {}, VISITORS));
  await site.context.clock.install();
  await site.context.addInitScript(() => {
    const contexts = [
      () => ({ page: "/kettle" }),
      () => JSON.parse("{"),
      () => new Promise(() => {}),
      () => "壶".repeat(3000),
    ];
    window.troikaSettings = { getContext: () => contexts.shift()() };
  });
  const page = await opened(site);
  for (const n of [1, 2, 3, 4]) {
    await say(page, `Question ${n}.`);
    if (n === 3) await page.clock.fastForward(2000);
    await expect.poll(conversation(page)).toContain(`Answer ${n}.`);
  }
  const asked = main.requests.map(({ messages }) => messages.at(-1).content);
  expect(asked).toEqual([
    expect.stringContaining('{"page":"/kettle"}'),
    "Question 2.",
    "Question 3.",
    "Question 4.",
  ]);
});

test("a tool runs in one tab, once, though its result is lost and the pages reload", async ({
  site,
  page: desk,
  admin,
  world,
}) => {
  const main = world.model([call("add", { item: "mug" }), call("broken"), "Added."]);
  const broken = { description: "Fails.", client: true };
  await site.configure(clerk(main, { add, broken }, VISITORS));
  const runs = [];
  await site.context.exposeFunction("noteRun", (args) => runs.push(args));
  await site.context.addInitScript(() => {
    const tools = {
      add: async (args) => ({ items: await window.noteRun(args) }),
      broken: () => Promise.reject(new Error("No stock.")),
    };
    window.troikaSettings = { tools, getContext: () => ({ page: "/mug" }) };
  });
  await site.context.route("**/asks/*", (route) => route.abort());
  const tabs = [await opened(site), await opened(site)];
  const lost = site.context.waitForEvent("requestfailed");
  await say(tabs[0], "Add a mug.");
  await lost;

  const [task] = (await admin.ok("GET", "/v1/tasks?limit=1")).tasks;
  await desk.goto(`/console#/tasks/${task.id}`);
  const card = desk.getByRole("article", { name: "Ask" });
  await card.getByText("This waits for the user's browser").waitFor();
  expect(await card.getByRole("button").allInnerTexts()).toEqual(["Show JSON"]);
  await desk.getByText("Sent by the page").click();
  await desk.getByRole("region", { name: "Context" }).getByText("/mug").waitFor();

  for (const tab of tabs) await tab.reload();
  await site.context.unrouteAll();
  for (const tab of tabs) await expect.poll(conversation(tab)).toContain("Added.");
  expect(runs).toEqual([{ item: "mug" }]);
  expect(main.requests[2].results).toEqual([
    expect.stringContaining('{"items":1}'),
    expect.stringContaining("No stock."),
  ]);
});

test("a tool runs only on the device from which its user wrote", async ({ site, admin, world }) => {
  await site.configure(clerk(world.model(["Noted.", call("add"), "Added."]), { add }));
  const ivy = await admin.as("ivy");
  await site.context.addInitScript((token) => {
    window.runs = 0;
    window.troikaSettings = { getToken: () => token, tools: { add: () => window.runs++ } };
  }, ivy.token);
  const page = await opened(site);
  await say(page, "Hi.");
  await expect.poll(conversation(page)).toContain("Noted.");

  const [task] = (await ivy.ok("GET", "/v1/tasks")).tasks;
  await ivy.say(task, "From my phone.", { clientMessageId: "phone-1" });
  await page.getByRole("img", { name: "The assistant is working" }).waitFor();
  await say(page, "Queued.");
  await expect.poll(conversation(page)).toMatch(/Queued\.\s+Sent/);
  await ivy.answer(task, "result", { value: {} });
  await expect.poll(conversation(page)).toContain("Added.");
  expect(await page.evaluate(() => window.runs)).toBe(0);
});

test("an enum is a row of buttons, an object is a form, and a confirmation is in plain words", async ({
  site,
  world,
}) => {
  const details = {
    type: "object",
    properties: {
      post_code: { type: "string" },
      boxes: { type: "integer", minimum: 1 },
      day: { title: "Pickup day", enum: ["Monday", "Friday"] },
      isFragile: { type: "boolean" },
      note: { type: "string" },
    },
    required: ["post_code", "boxes", "day"],
  };
  const { flow: graph } = flow({
    size: {
      human: "Which size?",
      for: "user",
      output: { enum: ["small", "large"] },
      next: "details",
    },
    details: { human: "Where from?", for: "user", output: details, next: "book" },
    book: {
      tool: "book_a_courier",
      input: { order_id: "${state.size}", rest: "${state.details}" },
    },
  });
  const courier = world.service("Booked.", { effect: "write", approval: "user" });
  const graphs = { clerk: { ...graph, public: true, visitors: true } };
  await site.configure({ tools: { book_a_courier: courier }, graphs });
  await site.context.addInitScript(() => {
    window.troikaSettings = { labels: { boxes: "Parcels" } };
  });
  const page = await opened(site);
  await say(page, "A courier, please.");
  await page.getByRole("button", { name: "large" }).waitFor();
  await say(page, "medium");
  await expect.poll(conversation(page)).toMatch(/medium.*Which size/s);
  await press(page, "large");

  await page.getByLabel("Post code").fill("N1 9GU");
  await page.getByLabel("Parcels").fill("2");
  await page.getByLabel("Pickup day").selectOption("Friday");
  await page.getByLabel("Is fragile").check();
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, "Submit");
  await expect
    .poll(conversation(page))
    .toMatch(/Pickup day\s+Friday\s+Is fragile\s+Yes.*Book a courier\s+Order ID\s+large/s);
  await press(page, "Confirm");
  await expect.poll(conversation(page)).toContain("Booked.");
  const rest = { post_code: "N1 9GU", boxes: 2, day: "Friday", isFragile: true };
  expect(courier.calls.map(({ body }) => body)).toEqual([{ order_id: "large", rest }]);
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
});

test("a form that is refused marks the fields at fault, and keeps what was entered", async ({
  site,
  world,
}) => {
  const output = {
    type: "object",
    properties: {
      code: { type: "string" },
      promo_code: { type: "string", format: "uuid" },
      boxes: { type: "integer", multipleOf: 2 },
      note: { type: "string" },
    },
    required: ["code"],
    dependentRequired: { boxes: ["note"] },
    minProperties: 2,
  };
  const { flow: graph } = flow({
    details: { human: "Where from?", for: "user", output, next: "book" },
    book: { tool: "book", input: {} },
  });
  const graphs = { clerk: { ...graph, visitors: true } };
  await site.configure({ tools: { book: world.service("Booked.") }, graphs });
  const page = await opened(site);
  await say(page, "A courier, please.");
  const marked = () =>
    page.locator("label:has([aria-invalid=true]):has-text('Please check') > span").allInnerTexts();
  async function submit(entries) {
    for (const [name, text] of Object.entries(entries))
      await page.locator(`[name="field ${name}"]`).fill(text);
    await press(page, "Submit");
  }

  await submit({ code: "A1" });
  await page.getByRole("alert").getByText("That answer does not fit").waitFor();
  expect(await marked()).toEqual([]);

  await submit({ promo_code: "none", boxes: "3", note: "Ring." });
  await expect.poll(marked).toEqual(["Promo code (optional)", "Boxes (optional)"]);
  expect(await page.locator("input:focus").inputValue()).toBe("none");
  expect(await page.getByRole("alert").count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);

  await submit({ code: " ", promo_code: "", boxes: "2", note: "" });
  await expect.poll(marked).toEqual(["Code", "Note (optional)"]);
  await submit({ code: "A1", note: "Ring." });
  await expect.poll(conversation(page)).toContain("Booked.");
});

test("in the storefront, the agent fills the cart, the chat outlasts a sign-in, and a return has a reason", async ({
  site,
  page: desk,
  admin,
}) => {
  const page = await site.context.newPage();
  await page.goto(admin.url);
  await press(page, "Add a kettle");
  await press(page, "Add 2 mugs to my cart");
  await page.getByText("In your cart: 1 × kettle, 2 × mug, for $55.00").waitFor();
  await expect.poll(conversation(page)).toContain("Your cart has 1 × kettle and 2 × mug");

  await press(page, "Sign in as Ann");
  await page.getByText("Signed in as ann").waitFor();
  await say(page, "I want to return my order.");
  await page.getByRole("button", { name: "It arrived damaged" }).waitFor();
  const [task] = (await admin.ok("GET", "/v1/tasks?user=ann&limit=1")).tasks;
  await desk.goto(`/console#/tasks/${task.id}`);
  await desk.getByRole("region", { name: "Choices" }).getByText("I changed my mind").waitFor();
  await expect.poll(conversation(desk)).toMatch(/The browser ran add_to_cart.*signed in as ann/s);

  await press(page, "It arrived damaged");
  await press(page, "Decline");
  await expect
    .poll(conversation(page))
    .toMatch(/2 × mug.*A-1001.*It arrived damaged.*did not work/s);
  await press(page, "Sign out");
  await expect.poll(conversation(page)).toBe("Hello! How can we help?");

  await say(page, "I want to return my order.");
  await press(page, "I changed my mind");
  await press(page, "Confirm");
  await expect.poll(conversation(page)).toMatch(/A courier will fetch order V-\d+/);
});
