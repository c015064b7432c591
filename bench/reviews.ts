// Has a real model review some of the shop's conversations, which its stand-in model holds.
// Usage: npm run bench:reviews -- URL MODEL, where URL is that of an OpenAI-compatible server.

import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { loadArticles } from "../test/support/server.ts";
import { workerd } from "./workerd.ts";

const [baseUrl, model] = process.argv.slice(2);
const COUNT = 13;
const topics = {
  delivery: "Where an order is.",
  returns: "Returns, refunds and the warranty.",
  stock: "Whether a product is in stock.",
  payment: "Ways to pay.",
};

await using shop = await workerd({ MODEL_MS: 0 });
const { config } = await shop.ok("GET", "/v1/config");
const reviewer = {
  baseUrl,
  model,
  maxOutputTokens: 120,
  timeoutSeconds: 300,
  params: { temperature: 0 },
  price: { input: 0, output: 0 },
};
await shop.configure({
  ...config,
  models: { ...config.models, reviewer },
  review: { model: "reviewer", afterSeconds: 1, topics },
});
await loadArticles(shop);

const { cases } = parse(readFileSync("examples/shop/cases.yaml", "utf8"));
let [asked, usable] = [0, 0];
for (const input of new Set(cases.flatMap((each) => each.input ?? []))) {
  let task = await shop.run("support", input, { "troika-user": "ann" });
  const [ask] = (await shop.ok("GET", `/v1/tasks/${task.id}`)).asks;
  if (ask)
    task = await shop.answer(
      { ...task, asks: [ask] },
      ask.kind === "approval" ? "approve" : "reply",
      ask.kind === "approval" ? {} : { value: "We are sorry." },
    );
  if (task.status === "waiting") continue;

  let review;
  while (!review) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    review = (await shop.ok("GET", `/v1/tasks/${task.id}/events`)).events.find(({ type }) =>
      type.startsWith("review."),
    );
  }
  if (!review.error) usable++;
  const { topic, resolved, reason, error } = review;
  console.log(JSON.stringify({ input, output: task.output, topic, resolved, reason, error }));
  if (++asked === COUNT) break;
}
console.log(`${usable} of ${asked} answers could be used.`);
