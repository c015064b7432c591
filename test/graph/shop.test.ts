// The shop's own flows, with its back end and its model replaced.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { expect, staff, status, test } from "../support/index.ts";

const SHOP = parse(readFileSync("examples/shop/troika.yaml", "utf8"));
const TOOLS = [
  "find_order",
  "list_orders",
  "check_stock",
  "order_totals",
  "payment_totals",
  "hold_item",
  "release_item",
  "book_pickup",
  "cancel_pickup",
  "send_exchange",
  "start_return",
  "view_cart",
  "add_to_cart",
];

function openShop(rig, answers, reply = "Written.") {
  const tools = Object.fromEntries(
    TOOLS.map((name) => [name, rig.service(answers[name] ?? name, { retries: 0 })]),
  );
  const main = rig.model([reply]);
  rig.configure({ ...SHOP, models: { main }, tools: { ...tools, refund: rig.service({}) } });
  return { main, ...tools };
}

test("no quote is given for goods that are out of stock, whatever the model would say", async ({
  rig,
}) => {
  const { main } = openShop(
    rig,
    { check_stock: [{ name: "mug", price: 8, inStock: 1 }] },
    "Yours for $1!",
  );
  const task = await rig.run("quote", { product: "mug", quantity: 2 });
  expect([task.reason.code, main.requests]).toEqual(["refused", []]);
});

test("the report asks a failed source twice more, and goes without one that stays down", async ({
  rig,
}) => {
  const flaky = (_, n) => (n === 0 ? status(500) : "mended");
  const shop = openShop(rig, { order_totals: flaky, payment_totals: status(500) });
  const task = await rig.run(
    "report",
    { from: "2026-12-01", to: "2026-12-07" },
    staff("sam", ["reports:read"]),
  );
  expect(task.status).toBe("done");
  expect(
    [shop.check_stock, shop.order_totals, shop.payment_totals].map(({ calls }) => calls.length),
  ).toEqual([1, 2, 3]);
  expect(shop.main.requests[1].messages.at(-1).content).toContain(
    '"orders":"mended","payments":null',
  );
});
