// `test/types.test.ts` has tsc check this file, so each expected error must really be one.

import { defineConfig, troika } from "troika-agents";

declare module "troika-agents" {
  interface PluginNodeKeys {
    notify?: string;
  }
}

const main = { baseUrl: "https://model.test/v1", model: "any" };

troika({
  config: defineConfig({
    models: { main: { ...main, fallback: "spare" }, spare: main },
    routes: { canary: { split: { main: 95, spare: 5 }, baseline: "main" } },
    knowledge: { help: { description: "Help.", embedding: "spare" } },
    tools: { find: { effect: "read", http: { url: "https://shop.test", body: { model: "x" } } } },
    agents: {
      clerk: {
        model: "canary",
        output: { type: "object", properties: { model: { type: "string" } } },
        done: { judge: { model: "spare", criteria: "Is kind." } },
        guards: [{ model: "main", criteria: "Is on topic.", reply: "No." }],
      },
    },
    graphs: {
      flow: {
        start: "all",
        nodes: {
          all: { map: [1, 2], do: { parallel: { a: { agent: "clerk" }, b: { notify: "x" } } } },
        },
      },
    },
  }),
});

// @ts-expect-error: a section is mistyped
defineConfig({ agnets: {} });
// @ts-expect-error: an agent's key is mistyped
defineConfig({ models: { main }, agents: { clerk: { model: "main", instruction: "" } } });
// @ts-expect-error: a model's key is mistyped
defineConfig({ models: { main: { ...main, apikey: "" } } });
// @ts-expect-error: a tool's value is mistyped
defineConfig({ tools: { find: { effect: "raed" } } });
// @ts-expect-error: a node's key is mistyped
defineConfig({ graphs: { flow: { start: "a", nodes: { a: { map: [], do: { agnet: "x" } } } } } });
// @ts-expect-error: there is no such model
defineConfig({ models: { main }, agents: { clerk: { model: "mian" } } });
// @ts-expect-error: there are no models at all
defineConfig({ agents: { clerk: { model: "main" } } });
// @ts-expect-error: there is no such model to summarise
defineConfig({ models: { main }, agents: { clerk: { model: "main", context: { model: "x" } } } });
// @ts-expect-error: there is no such fallback
defineConfig({ models: { main: { ...main, fallback: "spare" } } });
// @ts-expect-error: there is no such arm
defineConfig({ models: { main }, routes: { canary: { split: { spare: 1 } } } });
