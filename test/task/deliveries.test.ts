import { Webhook } from "standardwebhooks";
import { onTestFinished, vi } from "vitest";
import { call, clerk, expect, flow, never, staff, status, test, user } from "../support/index.ts";

const SECRET = `whsec_${Buffer.from("a secret of thirty-two bytes, ok").toString("base64")}`;

/** A receiver that keeps what it is sent, and gives the answers in turn. */
function receiver(rig, ...answers) {
  const received = [];
  const url = rig.mount(async (request) => {
    const answer = answers[received.length] ?? status(200);
    received.push({ text: await request.text(), headers: Object.fromEntries(request.headers) });
    return answer();
  });
  return { url, received };
}

function refundDesk(rig, more) {
  const pay = rig.service({ receipt: "R-1" }, { effect: "write" });
  rig.env.HOOK = SECRET;
  rig.configure({
    ...clerk(rig.model([call("pay", { order: "A-1001" }), "Paid back."]), { pay }),
    ...more,
  });
}

const hook = ({ url }, more) => ({ webhooks: [{ url, secret: "${env.HOOK}", ...more }] });

test("the Standard Webhooks library verifies what is sent", async ({ rig }) => {
  const desk = receiver(rig);
  refundDesk(rig, hook(desk));
  const task = await (await rig.run("clerk", "Refund.", user("ann"))).answer("approve");

  vi.setSystemTime(rig.clock.time);
  onTestFinished(vi.useRealTimers);
  const verify = ({ text, headers }) => new Webhook(SECRET).verify(text, headers);
  expect(desk.received.map(verify)).toMatchObject([
    { type: "ask.opened", data: { taskId: task.id, user: "ann", ask: { tool: "pay" } } },
    { type: "turn.ended", data: { status: "done", output: "Paid back." } },
  ]);
  expect(() => verify({ ...desk.received[0], text: "{}" })).toThrow();
});

test("a webhook that lists message.added gets each message, with its author", async ({ rig }) => {
  const desk = receiver(rig);
  refundDesk(rig, hook(desk, { events: ["message.added"] }));
  const task = await rig.run("clerk", "Refund.", user("ann"));
  await task.say("Be generous.", {}, staff("sam"));
  await task.answer("approve");

  const bodies = desk.received.map(({ text }) => JSON.parse(text));
  expect(bodies.toSorted((a, b) => a.data.seq - b.data.seq)).toMatchObject(
    [
      { role: "user", author: "user", content: "Refund." },
      { role: "user", author: "staff", by: "sam", content: "Be generous.", queued: true },
      { role: "assistant", author: "agent", content: "Paid back.", turn: 1 },
      { role: "assistant", author: "agent", content: "Paid back.", turn: 2 },
    ].map((message) => ({ type: "message.added", data: { taskId: task.id, message } })),
  );
});

test("a webhook is tried again under one id, through a crash, and holds up no turn", async ({
  rig,
}) => {
  const desk = receiver(rig, never, status(500), status(302));
  refundDesk(rig, hook(desk, { events: ["ask.opened"] }));
  const task = await (await rig.start("clerk")).answer("approve");
  expect([task.status, desk.received.length]).toEqual(["done", 1]);

  task.object.crash();
  await rig.clock.advance(60_000);
  expect(desk.received).toHaveLength(4);
  expect(new Set(desk.received.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
  expect(task.object.alarmAt).toBeUndefined();
});

test("a webhook that never gets through is given up after days, and logged", async ({ rig }) => {
  refundDesk(rig, hook({ url: rig.mount(status(503)) }));
  const task = await rig.run("clerk");
  await rig.clock.advance(2 * 86_400_000);
  expect(task.object.alarmAt).toBeDefined();
  await rig.clock.advance(2 * 86_400_000);
  expect(rig.logs.at(-1)).toMatchObject({ event: "undelivered", to: "webhook", givesUp: true });
  expect(task.object.alarmAt).toBeUndefined();
});

async function tracedTurn(rig, settings) {
  const collector = receiver(rig);
  refundDesk(rig, { traces: { url: collector.url, ...settings } });
  const parentSpan = "00f067aa0ba902b7";
  const task = await rig.run("clerk", "Refund my kettle.", user("ann"), { parentSpan });
  await task.answer("approve");
  const [{ text }] = collector.received;
  return { task, text, parentSpan, spans: JSON.parse(text).resourceSpans[0].scopeSpans[0].spans };
}

test("a turn is exported as one tree of GenAI spans, with no text of the user's", async ({
  rig,
}) => {
  const { task, text, spans, parentSpan } = await tracedTurn(rig);
  expect(spans.map(({ name }) => name)).toEqual([
    "turn clerk",
    "invoke_agent clerk",
    "chat scripted",
    "execute_tool pay",
    "chat scripted",
  ]);
  const [turn, agent, chat] = spans;
  expect([turn, agent, chat].map((span) => span.parentSpanId)).toEqual([
    parentSpan,
    turn.spanId,
    agent.spanId,
  ]);
  expect(chat.traceId).toBe(task.traceId);
  expect(chat.attributes).toContainEqual({
    key: "gen_ai.usage.output_tokens",
    value: { intValue: "10" },
  });
  expect(text).not.toMatch(/kettle|A-1001|R-1|Paid|"ann"/);
});

test("with content, spans carry inputs, arguments, results and answers", async ({ rig }) => {
  expect((await tracedTurn(rig, { content: true })).text).toMatch(/kettle.*Paid back.*A-1001.*R-1/);
});

test("a long turn is exported in several batches, which make up one tree", async ({ rig }) => {
  const collector = receiver(rig);
  const each = { map: Array(450).fill(0), do: { value: 1 } };
  await rig.configure({ graphs: flow({ each }), traces: { url: collector.url } }).run("flow");

  const batches = collector.received.map(
    ({ text }) => JSON.parse(text).resourceSpans[0].scopeSpans[0].spans,
  );
  expect(batches.map(({ length }) => length)).toEqual([400, 53]);
  const ids = new Set(batches.flat().map(({ spanId }) => spanId));
  const roots = batches.flat().filter(({ parentSpanId }) => !ids.has(parentSpanId));
  expect([ids.size, roots.map(({ name }) => name)]).toEqual([453, ["turn flow"]]);
});

test("a slow receiver of many events does not slow a long turn", async ({ rig }) => {
  const url = rig.mount(() => rig.clock.sleep(2000).then(status(200)));
  rig.env.HOOK = SECRET;
  const each = { map: Array(510).fill({}), do: { tool: "find" } };
  rig.configure({
    tools: { find: rig.service({}) },
    graphs: flow({ each }),
    ...hook({ url }, { events: ["tool.finished"] }),
  });
  const task = await rig.run("flow");
  expect(Date.parse(task.updatedAt) - Date.parse(task.createdAt)).toBeLessThan(5000);
});

test("a webhook that hangs delays no other", async ({ rig }) => {
  const desk = receiver(rig);
  refundDesk(rig, {
    webhooks: [rig.mount(never), desk.url].flatMap((url) => hook({ url }).webhooks),
  });
  await rig.start("clerk");
  expect(desk.received).toHaveLength(1);
});

test("the end of a turn goes to that turn's webhooks, though the next has begun", async ({
  rig,
}) => {
  const [first, second] = [receiver(rig), receiver(rig)];
  refundDesk(rig, hook(first, { events: ["turn.ended"] }));
  const task = await rig.run("clerk");
  rig.configure({ ...clerk(rig.model(["Hello."]), { pay: rig.service({}) }), ...hook(second) });
  await task.say("Hi.");
  await task.answer("approve");
  expect(
    [first, second].map(({ received }) => received.map(({ text }) => JSON.parse(text).data.turn)),
  ).toEqual([[1], [2]]);
});

test("a receiver that hangs adds no time to a turn of many slices", async ({ rig }) => {
  rig.env.HOOK = SECRET;
  rig.sliceEvents = 20;
  const each = { map: Array(50).fill({}), do: { tool: "find" } };
  rig.configure({
    tools: { find: rig.service({}) },
    graphs: flow({ each }),
    ...hook({ url: rig.mount(never) }, { events: ["tool.finished"] }),
  });
  const task = await rig.start("flow");
  await rig.clock.advance(100);
  expect((await task.look()).status).toBe("done");
});

const SINKS = {
  webhook: (to) => hook(to, { events: ["turn.ended"] }),
  trace: ({ url }) => ({ traces: { url } }),
};

function endTurn(rig, sink, to, caller = user("ann")) {
  rig.env.HOOK = SECRET;
  rig.configure({ graphs: flow({ only: { value: 1 } }), ...SINKS[sink](to) });
  return rig.run("flow", "Go.", caller);
}

test.for([
  ["webhook", 410, 1],
  ["webhook", 400, 2],
  ["webhook", 500, 2],
  ["trace", 400, 1],
  ["trace", 500, 1],
  ["trace", 429, 2],
  ["trace", 502, 2],
  ["trace", 503, 2],
  ["trace", 504, 2],
])("the tries of a %s that first gets %i are %i", async ([sink, code, tries], { rig }) => {
  const desk = receiver(rig, status(code));
  const task = await endTurn(rig, sink, desk);
  await rig.clock.advance(86_400_000);
  expect([desk.received.length, task.object.alarmAt]).toEqual([tries, undefined]);
});

test.for(Object.keys(SINKS))(
  "a %s waits for as long as Retry-After says",
  async (sink, { rig }) => {
    const desk = receiver(rig, status(429, {}, { "retry-after": "7200" }));
    await endTurn(rig, sink, desk);
    await rig.clock.advance(7_199_000);
    expect(desk.received).toHaveLength(1);
    await rig.clock.advance(2000);
    expect(desk.received).toHaveLength(2);
  },
);

test("a deleted task's webhook is still sent, the same, through a restart", async ({ rig }) => {
  const desk = receiver(rig, status(503), never, status(503));
  const task = await endTurn(rig, "webhook", desk);
  await task.object.instance.delete();
  await rig.clock.advance(1);
  expect(task.object.bytes).toBe(0);

  const unsent = rig.serviceObject("webhooks");
  unsent.crash();
  await rig.clock.advance(86_400_000);
  const sent = desk.received.map(({ text, headers }) => `${headers["webhook-id"]} ${text}`);
  expect(sent).toEqual(Array(4).fill(sent[0]));
  expect(unsent.db.prepare("SELECT 1 FROM unsent UNION SELECT 1 FROM texts").all()).toEqual([]);
  expect(unsent.alarmAt).toBeUndefined();
});

test("erasing a user drops their webhooks, even of tasks deleted earlier, and nobody else's", async ({
  rig,
}) => {
  const desk = receiver(rig, ...Array(5).fill(status(503, {}, { "retry-after": "60" })));
  for (const name of ["ann", "bob"]) {
    await (await endTurn(rig, "webhook", desk, user(name))).object.instance.delete();
  }
  const last = await endTurn(rig, "webhook", desk);
  await rig.clock.advance(1);
  await last.object.instance.delete({ dropsWebhooks: true });
  await rig.serviceObject("webhooks").instance.dropAllOf("ann");

  await rig.clock.advance(86_400_000);
  expect(desk.received.slice(5).map(({ text }) => JSON.parse(text).data.user)).toEqual(["bob"]);
});

test("a webhook's URL has the event's data, encoded, and one that lacks it is given up", async ({
  rig,
}) => {
  const desk = rig.service({});
  rig.env.KEY = "a-secret-key";
  const url = `${desk.url}/tickets/\${data.metadata.ticket}?key=\${env.KEY}&about=\${data.metadata.ticket}`;
  rig.configure({
    ...clerk(rig.model(["Hi."])),
    webhooks: [{ url, events: ["turn.ended"], body: {} }],
  });
  await rig.run("clerk", "Go.", user("ann"), { metadata: { ticket: "T/9 &${env.KEY}" } });
  await rig.run("clerk");

  const ticket = "T%2F9%20%26%24%7Benv.KEY%7D";
  expect(desk.calls.map((each) => each.url)).toEqual([
    `${desk.url}/tickets/${ticket}?key=a-secret-key&about=${ticket}`,
  ]);
  expect(rig.logs.filter(({ event }) => event === "undelivered")).toMatchObject([
    { givesUp: true },
  ]);
  expect(
    rig.issuesIn({ webhooks: [{ url: "https://${data.user}.example/", body: {} }] }),
  ).toMatchObject([{ path: "webhooks.0.url" }]);
});
