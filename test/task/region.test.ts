import { expect } from "vitest";
import { withinJurisdiction } from "../../src/durable/location.ts";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";

test("every object is looked for in the jurisdiction, from routes, tasks and mail alike", async ({
  shop,
}) => {
  shop.env = { TROIKA_JURISDICTION: "eu" };
  shop.open([call("remember", { fact: "Likes tea." }), "Noted."], {
    agent: { tools: ["remember"], memory: "user" },
    runningTasks: 5,
    daily: { modelCalls: 100 },
  });
  const ann = await shop.tokenFor("ann");
  await shop.ok("POST", "/tasks", { agent: "clerk", input: "I like tea." }, ann);
  await shop.mail(shop.post.letter("bob@customer.example", "Hello."));

  expect((await shop.tasks()).map(({ status }) => status)).toEqual(["done", "done"]);
  expect([...shop.platform.regions].sort()).toEqual(["Gate in eu", "Task in eu", "Tenant in eu"]);
});

test("only a runtime that has no jurisdictions may store outside one", () => {
  const failingWith = (message) => ({
    jurisdiction() {
      throw new Error(message);
    },
  });
  const local = failingWith("Jurisdiction restrictions are not implemented in workerd.");
  expect(withinJurisdiction(local, "eu")).toBe(local);
  expect(() => withinJurisdiction(failingWith("Unknown jurisdiction."), "mars")).toThrow("Unknown");
});
