import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { call, clerk, flow, status } from "../../src/testing/index.ts";
import { listen, startWorker } from "../support/server.ts";

let worker, admin, world;

beforeAll(async () => {
  [worker, world] = await Promise.all([startWorker(), listen()]);
  admin = worker.admin;
});
afterAll(async () => {
  await worker.close();
  world.close();
  expect(world.faults).toEqual([]);
});

describe("a server built with the MCP SDK", () => {
  function serve() {
    const ran = [];
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: "docs", version: "1" });
      const add = (name, isError = false) =>
        server.registerTool(
          name,
          { description: `Does ${name}.`, inputSchema: z.object({ text: z.string() }) },
          ({ text }) => {
            ran.push(name);
            return { content: [{ type: "text", text: `${name}: ${text}` }], isError };
          },
        );
      for (const name of ["pages.search", "publish", "wipe"]) add(name);
      add("broken", true);
      return server;
    });
    return { ran, url: world.mount((request) => handler.fetch(request)) };
  }

  async function ask(url, tools, ...script) {
    const main = world.model([...script, "Done."]);
    const offered = Object.keys(tools).map((name) => `docs_${name.replace(".", "_")}`);
    await admin.configure({
      ...clerk(main, {}, { tools: offered }),
      mcp: { docs: { url, tools } },
    });
    return { task: await admin.run("clerk"), main };
  }

  test("offers only listed tools, under names that providers take", async () => {
    const { url, ran } = serve();
    const tools = { "pages.search": { effect: "read" }, broken: { effect: "read" } };
    const calls = ["docs_pages_search", "docs_wipe", "docs_broken"].map((name) => ({
      name,
      args: { text: "tea" },
    }));
    const { main } = await ask(url, tools, { calls }, call("docs_pages_search", { text: 5 }));

    expect(main.requests[0].body.tools[0].function).toMatchObject({
      name: "docs_pages_search",
      description: "Does pages.search.",
      parameters: { required: ["text"] },
    });
    expect(main.requests[2].results).toEqual([
      "pages.search: tea",
      expect.stringContaining("There is no tool"),
      expect.stringMatching(/"error".*broken: tea/),
      expect.stringContaining('"code":"schema"'),
    ]);
    expect(ran.sort()).toEqual(["broken", "pages.search"]);
  });

  test("has its writes approved like any other", async () => {
    const { url, ran } = serve();
    const { task } = await ask(url, { publish: {} }, call("docs_publish", { text: "tea" }));
    expect([task.status, ran]).toEqual(["waiting", []]);
    await admin.answer(task, "approve");
    expect(ran).toEqual(["publish"]);
  });

  test("fails its calls when it is down, and not the config or the turn", async () => {
    const tools = { publish: { approval: "none", retries: 0 } };
    const { task, main } = await ask(world.mount(status(503)), tools, call("docs_publish"));
    expect(task.status).toBe("done");
    expect(main.requests[1].results[0]).toContain("cannot be reached");
  });
});

describe("the sandbox", () => {
  async function run(code) {
    await admin.configure({
      tools: { run_code: { timeoutSeconds: 1 } },
      graphs: flow({ step: { tool: "run_code", input: { code: "${input}" } } }),
    });
    const task = await admin.run("flow", code);
    return task.reason?.message ?? task.output;
  }

  test("runs code, and gives its result and logs", async () => {
    expect(await run("return 6 * 7")).toBe(42);
    expect(await run("console.log('n', 1); return 2")).toEqual({ result: 2, logs: ["n 1"] });
  });

  test("has no network", async () => {
    const { url, calls } = world.service({});
    expect(await run(`return (await fetch("${url}")).status`)).toMatch(/not permitted/);
    expect(calls).toEqual([]);
  });

  test("has no bindings", async () => {
    const code = "return [(await import('cloudflare:workers')).env, globalThis.process?.env ?? {}]";
    expect(await run(code)).toEqual([{}, {}]);
  });

  test.for([
    ["return 'x'.repeat(200000)", "over 100000 characters"],
    ["await new Promise((wake) => setTimeout(wake, 5000))", "timed out"],
    ["return (", "SyntaxError"],
  ])("reports %s as an error", async ([code, message]) => {
    expect(await run(code)).toContain(message);
  });
});

test("a callback arrives by its signed URL, with no token", async () => {
  const ship = world.service(status(202), { callback: true });
  await admin.configure({ tools: { ship }, graphs: flow({ step: { tool: "ship" } }) });
  const task = await admin.run("flow");
  const post = (url) => fetch(url, { method: "POST", body: '{"result": "Shipped."}' });
  const url = ship.calls[0].headers.get("troika-callback");
  expect([(await post(`${url}0`)).status, (await post(url)).status]).toEqual([404, 200]);
  expect((await admin.rest(task)).output).toBe("Shipped.");
});

test("a gate holds a model to its concurrency across objects", async () => {
  let [open, most] = [0, 0];
  const reply = async () => {
    most = Math.max(most, ++open);
    await admin.ok("GET", "/v1/tasks");
    open--;
    return "Hi.";
  };
  await admin.configure(clerk(world.model(reply, { rate: { concurrency: 1 } })));
  const tasks = await Promise.all([1, 2, 3, 4].map(() => admin.run("clerk")));
  expect([most, tasks.map(({ output }) => output)]).toEqual([1, Array(4).fill("Hi.")]);
});
