import { expect } from "vitest";
import { call, clerk, liveReply } from "../support/index.ts";
import { accessibilityFaults, conversation, member, press, say } from "./browser.ts";
import { opened, test } from "./site.ts";

const OPEN = { visitors: true, files: true, tools: ["hand_off"] };

/** Drops or pastes a photo of 3,000 by 2,000 pixels. */
const givePhoto = (target, type) =>
  target.evaluate(async (element, type) => {
    const canvas = new OffscreenCanvas(3000, 2000);
    canvas.getContext("2d").fillRect(0, 0, 900, 900);
    const data = new DataTransfer();
    data.items.add(new File([await canvas.convertToBlob()], "kettle.png", { type: "image/png" }));
    const init = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
    element.dispatchEvent(
      type === "drop" ? new DragEvent(type, init) : new ClipboardEvent(type, init),
    );
  }, type);

test("a visitor sends a photo and asks for a person, staff talk and hand back, and the agent knows", async ({
  site,
  open,
  admin,
  world,
}) => {
  const script = [
    "That is a crack.",
    call("hand_off", { reason: "A cracked kettle." }),
    "A new one, on Friday.",
  ];
  const main = world.model(script, { accepts: ["image"] });
  await site.configure(clerk(main, {}, OPEN));
  const page = await opened(site);
  await page.getByRole("button", { name: "Attach a file" }).waitFor();
  await givePhoto(page.getByRole("dialog"), "drop");
  await page.getByRole("button", { name: "Remove kettle.jpg" }).waitFor();
  await say(page, "Look at this.");
  await expect.poll(conversation(page)).toContain("That is a crack.");
  const { url } = main.requests[0].body.messages.at(-1).content[0].image_url;
  const width = (data) =>
    createImageBitmap(new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))])).then(
      (image) => image.width,
    );
  expect(await page.evaluate(width, url.split(",")[1])).toBe(1600);

  await say(page, "A person, please.");
  await page.getByText("The reply will appear here.").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, "Close the chat");

  const desk = await open(await member(admin, "Sam"));
  await desk.goto("/console#/inbox");
  await desk.getByRole("link", { name: /Look at this/ }).click();
  await desk.locator("canvas:visible").waitFor();
  const label = { name: "label.txt", mimeType: "text/plain", buffer: Buffer.from("RETURN-77") };
  await desk.locator("input[type=file]").setInputFiles(label);
  await desk.getByRole("button", { name: "Remove label.txt" }).waitFor();
  await say(desk, "We will send a new one on Friday.");

  await press(page, "Open the chat, 1 unread");
  await page.getByText("You are talking to Sam").waitFor();
  await expect.poll(conversation(page)).toMatch(/Sam [\d:]+\s[AP]M\s+label.txt\s+We will send/);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "label.txt")]);
  expect(download.suggestedFilename()).toBe("label.txt");
  await say(page, "Thank you.");
  await expect.poll(conversation(desk)).toContain("Thank you.");
  await say(desk, "You are welcome.");
  await expect.poll(conversation(page)).toContain("You are welcome.");
  await press(desk, "Hand back");
  await press(desk, "Hand it back");
  await page.getByText("AI assistant").waitFor();

  await say(page, "What did we agree?");
  await expect.poll(conversation(page)).toContain("A new one, on Friday.");
  expect(JSON.stringify(main.requests[2].body)).toMatch(
    /Written by staff.*new one on Friday.*RETURN-77/,
  );
});

test("it asks for nothing until it is opened", async ({ site, world }) => {
  await site.configure(clerk(world.model([]), {}, OPEN));
  const asked = [];
  site.context.on("request", (request) => asked.push(new URL(request.url()).pathname));
  const page = await site.visit('data-title="Kettle" data-greeting="Hi there."');
  const launcher = page.getByRole("button", { name: "Open the chat" });
  await launcher.focus();
  expect(asked.filter((path) => path.startsWith("/v1"))).toEqual([]);
  await page.keyboard.press("Enter");
  await page.getByRole("dialog", { name: "Kettle" }).getByText("Hi there.").waitFor();
  await page.keyboard.press("Escape");
  expect(await launcher.evaluate((element) => element.matches(":focus"))).toBe(true);
});

test("its message box has the focus as soon as it is drawn", async ({ site, world }) => {
  await site.configure(clerk(world.model([]), {}, OPEN));
  const page = await site.visit();
  const focused = await page.getByRole("button", { name: "Open the chat" }).evaluate((launcher) => {
    const root = launcher.getRootNode();
    return new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(root.activeElement?.localName));
      observer.observe(root, { childList: true, subtree: true });
      launcher.click();
    });
  });
  expect(focused).toBe("textarea");
});

test("Markdown streams, can run and load nothing, and Stop keeps what was shown", async ({
  site,
  world,
}) => {
  const reply = liveReply();
  await site.configure(clerk(world.model([reply.response]), {}, OPEN));
  const page = await opened(site);
  await say(page, "Tell me.");
  reply.say("**Bold** [good](https://shop.example) [bad](javascript:alert(1)) ");
  reply.say("![pixel](https://spy.example/p.png) <img src=x onerror=alert(1)>");
  await page.locator("b", { hasText: "Bold" }).waitFor();
  await page.getByText("<img src=x").waitFor();
  await press(page, "Stop");
  await page.getByRole("button", { name: "This helped" }).waitFor();
  const links = await page
    .locator("troika-chat a")
    .evaluateAll((all) => all.map(({ href }) => href));
  expect(links).toEqual(["https://shop.example/", "https://spy.example/p.png"]);
  expect(await page.locator("img").count()).toBe(0);
});

test("Stop loses no photo that was queued behind the answer", async ({ site, world }) => {
  const reply = liveReply();
  const main = world.model([reply.response, "A kettle."], { accepts: ["image"] });
  await site.configure(clerk(main, {}, OPEN));
  const page = await opened(site);
  await say(page, "Tell me.");
  reply.say("Well");
  await page.getByText("Well", { exact: true }).waitFor();
  await givePhoto(page.getByRole("dialog"), "drop");
  await page.getByRole("button", { name: "Remove kettle.jpg" }).waitFor();
  await say(page, "And this?");
  await expect.poll(conversation(page)).toMatch(/And this\?\s+Sent/);
  await press(page, "Stop");
  await expect.poll(conversation(page)).toContain("A kettle.");
  expect(JSON.stringify(main.requests[1].body)).toContain("data:image/jpeg");
});

test("Stop during a wait for staff withdraws nothing", async ({ site, admin, world }) => {
  const refund = world.service({}, { effect: "write", approval: "staff" });
  const reply = liveReply();
  const main = world.model([call("refund"), reply.response, "Refunded."]);
  await site.configure(clerk(main, { refund }, { visitors: true, whileWaiting: "answer" }));
  const page = await opened(site);
  await say(page, "Refund it.");
  await page.getByText("The reply will appear here.").waitFor();
  await say(page, "Any news?");
  reply.say("Not y");
  await page.getByText("Not y", { exact: true }).waitFor();
  await press(page, "Stop");
  await page.getByText("The reply will appear here.").waitFor();

  const [task] = (await admin.ok("GET", "/v1/inbox")).tasks;
  await admin.answer(task, "approve");
  await expect.poll(conversation(page)).toContain("Refunded.");
});

test("a spent budget is told in the tenant's words, until staff reply", async ({
  site,
  admin,
  world,
}) => {
  const notices = { daily: "Out for today.", inbox: "A colleague will write." };
  const config = clerk(world.model(["Hello."]), {}, OPEN);
  await site.configure({ ...config, notices, userDaily: { tokens: 1 } });
  const page = await opened(site);
  await say(page, "I want a person.");
  await page.getByText("Out for today. A colleague will write.").waitFor();

  const inbox = async () => (await admin.ok("GET", "/v1/inbox")).tasks;
  await expect.poll(inbox).toHaveLength(1);
  await admin.ok("POST", `/v1/tasks/${(await inbox())[0].id}/replies`, { text: "Here I am." });
  await expect.poll(conversation(page)).toContain("Here I am.");
  expect(await conversation(page)()).not.toContain("Out for today.");
});

test("a card shows, a confirmation is in the tenant's words, and a thumb reaches the console", async ({
  site,
  page: desk,
  world,
}) => {
  const find = world.service(
    { status: "shipped" },
    { show: { title: "Order A-1", status: "${result.status}" } },
  );
  const pay = world.service(
    {},
    {
      effect: "write",
      approval: "user",
      approvalMessage: "Pay ${args.sum} euros?",
      show: { status: "paid" },
    },
  );
  const main = world.model([call("find"), call("pay", { sum: 9 }), "Paid."]);
  await site.configure(clerk(main, { find, pay }, { visitors: true }));
  const page = await opened(site);
  await say(page, "Pay it now.");
  await expect.poll(conversation(page)).toMatch(/Order A-1\s+status\s+shipped\s+Pay 9 euros\?/i);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole("button", { name: "Confirm" }).dblclick();
  await press(page, "This did not help");
  await page.getByLabel(/What was wrong/).fill("Too dear.");
  await page.keyboard.press("Enter");
  await page.getByText("Thank you for telling us.").waitFor();
  expect(pay.calls).toHaveLength(1);
  expect(await conversation(page)()).not.toContain("shipped");
  await press(page, "This did not help");
  expect(await page.getByLabel(/What was wrong/).inputValue()).toBe("Too dear.");

  await desk.goto("/console#/tasks");
  await desk.getByLabel("Rating").selectOption("down");
  await desk.getByRole("link", { name: /rated down.*Pay it now/ }).click();
  await expect.poll(conversation(desk)).toMatch(/Card from pay.*paid.*Rated down: Too dear\./s);
});

test("a lost answer, a reload, an outage and a second tab lose and repeat nothing", async ({
  site,
  world,
}) => {
  const main = world.model((_request, n) => `Answer ${n + 1}.`);
  await site.configure(clerk(main, {}, OPEN));
  const page = await opened(site);
  await page.route("**/v1/tasks", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await say(page, "First.");
  await page.getByText("Not sent yet.").waitFor();
  await page.getByLabel("Message").fill("Half a thou");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.reload();
  await expect.poll(conversation(page)).toContain("Answer 1.");
  expect(await page.getByLabel("Message").inputValue()).toBe("Half a thou");

  const second = await opened(site);
  await site.context.setOffline(true);
  await say(page, "Second.");
  await page.getByText("Not sent yet.").waitFor();
  await site.context.setOffline(false);
  for (const tab of [page, second]) {
    const said = async () => (await conversation(tab)()).match(/First|Second|Answer \d/g);
    await expect.poll(said).toEqual(["First", "Answer 1", "Second", "Answer 2"]);
  }

  await press(page, "New chat");
  await say(page, "Third.");
  await expect.poll(conversation(second)).toMatch(/^(?!.*First).*Answer 3/s);
  await press(page, "Earlier chats");
  await page.getByRole("button", { name: /^First\./ }).click();
  await expect.poll(conversation(page)).toContain("Answer 2.");
  expect(main.requests).toHaveLength(3);
});

test("in Chinese, on a phone, Enter that picks a word sends nothing", async ({ site, world }) => {
  const main = world.model(["你好。"]);
  await site.configure(clerk(main, {}, OPEN));
  const page = await site.visit('data-lang="zh-CN" data-theme="auto"');
  await page.setViewportSize({ width: 375, height: 667 });
  await press(page, "打开对话");
  const box = page.getByRole("textbox", { name: "消息" });
  await box.fill("水壶");
  for (const composing of [{ isComposing: true }, { keyCode: 229 }]) {
    await box.dispatchEvent("keydown", { key: "Enter", ...composing });
  }
  expect(await box.inputValue()).toBe("水壶");
  await page.getByRole("button", { name: "添加文件" }).waitFor();
  await givePhoto(box, "paste");
  await press(page, "移除 kettle.jpg");
  await box.press("Enter");
  await expect.poll(conversation(page)).toContain("你好。");
  expect(await page.getByRole("dialog").boundingBox()).toEqual({
    x: 0,
    y: 0,
    width: 375,
    height: 667,
  });
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a signed-in user's token is renewed, and the next user sees nothing of theirs", async ({
  site,
  admin,
  world,
}) => {
  await site.configure(clerk(world.model(["Hello."])));
  let name = "ann";
  let tokens = 0;
  await site.context.exposeFunction("freshToken", async () => {
    tokens++;
    return (await admin.as(name)).token;
  });
  await site.context.addInitScript(() => {
    window.troikaSettings = { getToken: () => window.freshToken(), strings: { send: "Go" } };
  });
  const page = await opened(site);
  const headers = { "access-control-allow-origin": "*" };
  await page.route("**/v1/tasks", (route) => route.fulfill({ status: 401, headers }), { times: 1 });
  await page.getByLabel("Message").fill("A secret of Ann's.");
  await press(page, "Go");
  await expect.poll(conversation(page)).toContain("Hello.");
  expect(tokens).toBeGreaterThan(1);
  await page.getByLabel("Message").fill("Another secret.");

  name = "bob";
  await page.reload();
  await page.getByRole("button", { name: "Earlier chats", disabled: false }).waitFor();
  expect(await page.getByLabel("Message").inputValue()).toBe("");
  expect(await conversation(page)()).not.toContain("secret");
});

test("the shop's storefront has the widget, which finds a visitor's order", async ({
  site,
  admin,
}) => {
  const page = await site.context.newPage();
  await page.goto(admin.url);
  await press(page, "Open the chat");
  await say(page, "Where is my order?");
  await expect.poll(conversation(page)).toMatch(/Order V-\d+ .* is delivered/);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a text is drawn as its writer meant, in Chinese as in English", async ({ site, world }) => {
  const ranges = "标准3~5天，加急1~2天。请打开 https://shop.example/returns，填写表格。";
  const header = "| Product | Description | Price |\n| - | - | - |";
  const table = `${header}\n| Kettle | ${"Gooseneck, and quick to the boil. ".repeat(5)} | $39.00 |`;
  const more = "**注意：**请看 [Q&amp;A](/help?a=1&amp;b=2) `&amp;`";
  await site.configure(clerk(world.model([`${ranges}~~旧价~~\n\n${more}\n\n${table}`]), {}, OPEN));
  const page = await opened(site);
  await say(page, "Hi.");
  await page.getByRole("button", { name: "This helped" }).waitFor();
  await expect.poll(conversation(page)).toContain(`${ranges}旧价\n\n注意：请看 Q&A &amp;`);
  const links = await page.getByRole("link").evaluateAll((all) => all.map(({ href }) => href));
  expect(links).toEqual(["https://shop.example/returns", `${world.origin}/help?a=1&b=2`]);
  const linesOfPrice = await page.getByRole("cell", { name: "$39.00" }).evaluate((cell) => {
    const range = new Range();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  });
  expect(linesOfPrice).toBe(1);
});

test("a reply can be read while the second script is missing, which is then fetched again", async ({
  site,
  world,
}) => {
  await site.configure(clerk(world.model(["**Bold** words."]), {}, OPEN));
  await site.context.route("**/widget-markdown.js*", (route) => route.abort());
  const page = await opened(site);
  await say(page, "Hi.");
  await expect.poll(conversation(page)).toContain("**Bold** words.");
  await site.context.unrouteAll();
  await page.locator("b", { hasText: "Bold" }).waitFor();
});

test("the view follows a log that grows before its scroll event comes, until the reader scrolls up", async ({
  site,
  world,
}) => {
  await site.configure(clerk(world.model([]), {}, OPEN));
  const page = await opened(site);
  const gaps = await page.getByRole("log").evaluate(async (log) => {
    const scroller = log.parentElement;
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const gap = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
    async function growTo(height) {
      log.style.height = `${height}px`;
      await frame();
    }
    for (const height of [1000, 1500, 2000]) await growTo(height);
    const following = gap();
    scroller.scrollBy(0, -300);
    await frame();
    await growTo(2500);
    return [following, gap()];
  });
  expect(gaps).toEqual([0, 800]);
});
