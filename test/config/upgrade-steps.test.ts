import { expect, test } from "vitest";
import { Configs } from "../../src/config/configs.ts";
import { extensionsOf } from "../../src/config/extensions.ts";
import { upgradeStepsFor } from "../../src/config/upgrade-steps.ts";
import { FEATURES } from "../../src/features/index.ts";

const configs = new Configs(extensionsOf(FEATURES));

function stepsOf(written, deployed?) {
  const { config } = configs.build(written);
  const steps = upgradeStepsFor({ config, written, deployed }, FEATURES);
  return Object.fromEntries(steps.map(({ heading, settings }) => [heading, settings]));
}

const url = "https://shop.example/";
const parameters = { type: "object", properties: { id: { type: "string" } } };
const models = { main: { baseUrl: url, model: "m" } };
const agents = { clerk: { model: "main", tools: ["pay", "ask_user"] } };
const undone = { tool: "pay", undo: { tool: "pay" } };

test("a config is told each step that it needs, with the settings", () => {
  const written = {
    models,
    agents,
    confirmWords: ["ja"],
    tools: { pay: { http: { url }, parameters, approval: "user" } },
    graphs: { buy: { start: "all", nodes: { all: { parallel: { undone } } } } },
    webhooks: [{ url, secret: "${env.KEY}", events: ["message.added"] }],
  };
  expect(stepsOf(written, { ...written, system: "Hi." })).toEqual({
    "Repeated writes": ["tools.pay"],
    "Undeclared arguments": ["tools.pay.parameters"],
    "Confirming in words": ["confirmWords"],
    "Approvals expire": ["tools.pay"],
    "Deleting undoes first": ["graphs.buy"],
    "Notes and webhooks": ["webhooks.0.events"],
    "Deploys keep live changes": ["system"],
  });
});

test("a config that is not affected is told nothing", () => {
  const written = {
    models,
    agents,
    askTimeoutSeconds: 60,
    tools: {
      pay: { http: { url, body: "${args.id}" }, parameters, approval: "user", repeatable: false },
      unlisted: { http: { url }, parameters: { ...parameters, additionalProperties: true } },
      find: { http: { url, method: "GET" }, parameters, effect: "read" },
    },
  };
  expect(stepsOf(written, written)).toEqual({});
});

test("a model is named if it may speak another API now, or is shown files", () => {
  const gateway = { baseUrl: "https://gateway.ai.cloudflare.com/v1/a/b/anthropic/v1", model: "m" };
  const written = {
    models: {
      gateway,
      told: { ...gateway, api: "chat" },
      sees: { ...models.main, accepts: ["image"] },
    },
  };
  expect(stepsOf(written)).toEqual({
    "Choosing a model's API": ["models.gateway"],
    "Files and token estimates": ["models.sees"],
  });
});
