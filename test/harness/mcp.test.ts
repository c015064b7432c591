import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { call, clerk, expect, sse, test } from "../support/index.ts";

const saying = (...texts) => ({ content: texts.map((text) => ({ type: "text", text })) });

/** A stateful server of the older protocol. Its one tool, `act`, gives what `answer` makes of the session. */
function serve(rig, script, answer, settings = { effect: "read" }) {
  const server = { sessions: new Map(), opened: 0, lostStatus: 404 };
  const url = rig.mount(async (request) => {
    if (request.method === "GET") return new Response(null, { status: 405 });
    const key = request.headers.get("mcp-session-id");
    if (request.method === "DELETE")
      return new Response(null, { status: server.sessions.delete(key) ? 200 : 404 });
    const { id, method } = await request.json();
    const reply = (result, headers) => Response.json({ jsonrpc: "2.0", id, result }, { headers });
    if (method === "initialize") {
      const fresh = `session-${++server.opened}`;
      server.sessions.set(fresh, { calls: 0, ids: new Set([id]) });
      const about = {
        protocolVersion: "2025-11-25",
        capabilities: { tools: {} },
        serverInfo: { name: "desk", version: "1" },
      };
      return reply(about, { "mcp-session-id": fresh });
    }
    const session = server.sessions.get(key);
    if (!session)
      return new Response("No such session.", { status: key ? server.lostStatus : 400 });
    if (id === undefined || !method) return new Response(null, { status: 202 });
    if (session.ids.has(id)) rig.faults.push(`the id ${id} was used twice in one session`);
    session.ids.add(id);
    if (method === "tools/list")
      return reply({
        tools: [{ name: "act", description: "Acts.", inputSchema: { type: "object" } }],
      });
    const result = answer(++session.calls);
    return typeof result === "function" ? result(id) : reply(result);
  });
  const main = rig.model(script);
  const config = clerk(main, {}, { tools: ["desk_act"] });
  rig.configure({ ...config, redact: ["email"], mcp: { desk: { url, tools: { act: settings } } } });
  return { server, main };
}

const act = (n) => call("desk_act", { n });
const counting = (calls) => saying(`call ${calls}`);

test("a turn has one session, through an approval and a restart, and closes it", async ({
  rig,
}) => {
  const { server, main } = serve(rig, [act(1), act(2), "Done.", act(3), "Done."], counting, {});
  const task = await (await rig.run("clerk")).answer("approve");
  task.object.crash();
  await task.answer("approve");
  expect([main.requests[2].results, server.opened, server.sessions.size]).toEqual([
    ["call 1", "call 2"],
    1,
    0,
  ]);

  await task.say("Again.");
  expect(JSON.stringify(await task.events())).not.toContain("session-");
  await task.cancel();
  expect([server.opened, server.sessions.size]).toEqual([2, 0]);
});

test.for([404, 400])(
  "a session that is lost with %i is made again, once for calls side by side",
  async (lostStatus, { rig }) => {
    const lose = () => {
      server.sessions.clear();
      return { calls: [...act(2).calls, ...act(3).calls] };
    };
    const { server, main } = serve(rig, [act(1), lose, "Done."], counting);
    server.lostStatus = lostStatus;
    await rig.run("clerk");
    expect(main.requests[2].results.slice(1).sort()).toEqual(["call 1", "call 2"]);
    expect(server.sessions.size).toBe(0);
  },
);

const data = { file: "returns.md" };

test.for([
  ["words of its own", ["Ask ann@shop.example."], data, { text: "Ask [email].", data }],
  ["the same as JSON", [JSON.stringify(data, null, 2)], data, data],
  ["a value that was wrapped", ["45 days"], { result: "45 days" }, { result: "45 days" }],
  [
    "each item of a list",
    ['{"a":1}', '{"a":2}'],
    { result: [{ a: 1 }, { a: 2 }] },
    { result: [{ a: 1 }, { a: 2 }] },
  ],
])(
  "a result's text reaches the model beside its data, unless it repeats it: %s",
  async ([, texts, structuredContent, told], { rig }) => {
    const { main } = serve(rig, [act(1), "Done."], () => ({
      ...saying(...texts),
      structuredContent,
    }));
    const task = await rig.run("clerk");
    expect(JSON.parse(main.requests[1].results[0])).toEqual(told);
    // Rules and graphs go on reading the data alone.
    expect(await task.events("tool.finished")).toMatchObject([{ result: structuredContent }]);
  },
);

test("a result template hides the text too", async ({ rig }) => {
  const answer = () => ({ ...saying("The margin is 40%."), structuredContent: data });
  const { main } = serve(rig, [act(1), "Done."], answer, {
    effect: "read",
    result: "${body.file}",
  });
  await rig.run("clerk");
  expect(main.requests[1].results).toEqual(["returns.md"]);
});

const WRITE = { approval: "none" };
const failing = (code, message, data) => (id) =>
  Response.json({ jsonrpc: "2.0", id, error: { code, message, data } });
const elicit = {
  jsonrpc: "2.0",
  id: "ask",
  method: "elicitation/create",
  params: { message: "Sure?", requestedSchema: { type: "object", properties: {} } },
};

test.for([
  ["wants a page opened", failing(-32042, "Sign in.", { elicitations: [] }), "elicitation"],
  [
    "lacks a capability",
    failing(-32021, "No.", { requiredCapabilities: { sampling: {} } }),
    "does not support",
  ],
  [
    "asks while the call is open",
    (id) => sse(elicit, { jsonrpc: "2.0", id, error: { code: -32603, message: "Gave up." } }),
    "elicitation",
  ],
  [
    "answers 401",
    () => new Response("Expired.", { status: 401 }),
    "did not accept the credentials",
  ],
  [
    "wants a wider scope",
    () =>
      new Response("", {
        status: 403,
        headers: { "www-authenticate": 'Bearer error="insufficient_scope"' },
      }),
    "403 Forbidden",
  ],
])(
  "when a server %s, the model is told so, and staff are not asked",
  async ([, answer, words], { rig }) => {
    const { main } = serve(rig, [act(1), "Done."], () => answer, WRITE);
    expect((await rig.run("clerk")).status).toBe("done");
    expect(main.requests[1].results[0]).toContain(words);
  },
);

test("any other error leaves a write's outcome unknown", async ({ rig }) => {
  serve(rig, [act(1), "Done."], () => failing(-32603, "Crashed."), WRITE);
  expect((await rig.run("clerk")).status).toBe("waiting");
});

function useServer(rig, handler) {
  const main = rig.model([act(1), "Done."]);
  const mcp = { desk: { url: rig.mount(handler), tools: { act: WRITE } } };
  rig.configure({ ...clerk(main, {}, { tools: ["desk_act"] }), mcp });
  return main;
}

test("a server that lets nobody in is not called unreachable", async ({ rig }) => {
  const main = useServer(rig, () => new Response("", { status: 401 }));
  const [listing] = await (await rig.run("clerk")).events("mcp.finished");
  for (const words of [listing.error, main.requests[1].results[0]]) {
    expect(words).toContain("did not accept the credentials");
  }
});

test("a tool of the MCP SDK that wants input fails, and says so", async ({ rig }) => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "desk", version: "1" });
    const inputRequests = { sure: inputRequired.elicit(elicit.params) };
    server.registerTool("act", { inputSchema: z.object({ n: z.number() }) }, () =>
      inputRequired({ inputRequests }),
    );
    return server;
  });
  const main = useServer(rig, (request) => handler.fetch(request));
  expect((await rig.run("clerk")).status).toBe("done");
  expect(main.requests[1].results[0]).toContain("MCP elicitation");
});
