// Staff from outside a call's team try every route, against every kind of ask about that call.

import { expect } from "vitest";
import { call } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";

const desk = { teams: { billing: "Invoices.", leads: "Large refunds." } };
const team = "${args.amount > 200 ? 'leads' : 'billing'}";
const REFUND = { amount: 500 };
const answering = (status) => () => new Response("No.", { status });
const unasked = { approval: "none" };
const flow = (nodes) => ({ order: { public: true, start: "refund", nodes } });

/** Each of these leaves a refund of 500 waiting for leads, in an ask of this `kind`. */
const WAITS = {
  "an approval": { kind: "approval" },
  "the user's confirmation": { kind: "approval", refund: { approval: "user" } },
  "a cap": {
    kind: "approval",
    refund: { ...unasked, caps: { all: { amount: "${args.amount}", max: 100, over: "ask" } } },
  },
  "a repeat": { kind: "approval", refund: unasked, messages: 2 },
  "a fallback": {
    kind: "approval",
    service: answering(429),
    refund: { ...unasked, effect: "read", retries: 0, fallback: "spare" },
  },
  "an unknown outcome": { kind: "outcome", service: answering(500), refund: unasked },
  "a browser's result": {
    kind: "client",
    refund: { ...unasked, client: true, http: undefined, timeoutSeconds: 600 },
  },
  "an undo": {
    kind: "undo",
    refund: unasked,
    graphs: flow({
      refund: { tool: "refund", input: REFUND, undo: { tool: "broken", input: {} }, next: "ship" },
      ship: { tool: "broken", input: {} },
    }),
  },
};

const ANSWER = "POST /v1/tasks/{id}/asks/{askId}";
const said = (id, text) => ({ id, role: "user", content: text, parts: [{ type: "text", text }] });
const resumed = (part) => [
  { id: "reply", role: "assistant", parts: [{ type: "tool-x", ...part }] },
];

/** The bodies that each route is tried with, given the chat and its ask. */
const ATTEMPTS = {
  [ANSWER]: ({ decisions }) => [
    ...decisions.map((decision) => ({ decision })),
    { decision: "approve", value: { amount: 5 } },
  ],
  "POST /v1/tasks/{id}/messages": () => [{ input: "yes" }, { input: "yes", ifBusy: "interrupt" }],
  "POST /v1/chat/completions": ({ agent }) =>
    [[said("", "yes")], [said("", "Refund me."), said("", "yes")]].map((messages) => ({
      model: agent,
      messages,
    })),
  "POST /v1/ai-sdk/{agent}": ({ chatId: id, askId }) => [
    {
      id,
      messages: resumed({ state: "approval-responded", approval: { id: askId, approved: true } }),
    },
    { id, messages: resumed({ state: "output-available", toolCallId: askId, output: {} }) },
    { id, messages: resumed({ state: "output-error", toolCallId: askId }) },
    {
      id,
      messages: [...resumed({ state: "output-available", toolCallId: askId }), said("new", "yes")],
    },
    { id, messages: [said("m0", "Refund me.")], trigger: "regenerate-message" },
    { id, messages: [said("m0", "Refund me now.")], messageId: "m0" },
  ],
  "POST /v1/ag-ui/{agent}": ({ chatId: threadId, askId }) =>
    [
      { resume: [{ interruptId: askId, status: "resolved", payload: { approved: true } }] },
      { messages: [{ id: "result", role: "tool", toolCallId: askId, content: "{}" }] },
      { messages: [said("newer", "yes")] },
    ].map((more) => ({ threadId, runId: "run", messages: [], ...more })),
  "POST /v1/tasks/{id}/fork": ({ seq }) => [{ seq: 1, config: "current" }, { seq }],
  "POST /v1/tasks": ({ agent }) => [{ agent, input: "Refund me." }],
  "POST /v1/tasks/{id}/replay": () => [{ config: "current" }],
  "POST /v1/tasks/{id}/replies": () => [{ text: "yes" }],
  "POST /v1/tasks/{id}/takeover": () => [{ force: true }],
  "POST /v1/tasks/{id}/release": () => [{ note: "Leads have approved." }],
  "POST /v1/tasks/{id}/notify": () => [{ email: "bea@shop.example" }],
  "POST /v1/tasks/{id}/claim": () => [{ visitorToken: "none" }],
  "POST /v1/tasks/{id}/feedback": () => [{ messageId: "m0", rating: "up" }],
  "POST /callbacks/{id}/{callId}/{signature}": () => [{ result: {} }],
  ...Object.fromEntries(
    ["pause", "resume", "stop", "escalate", "dismiss", "cancel"].map((verb) => [
      `POST /v1/tasks/{id}/${verb}`,
      () => [{}],
    ]),
  ),
  "DELETE /v1/tasks/{id}": () => [undefined],
  "DELETE /v1/users/{user}/tasks": () => [undefined],
};

/** These change something, but nothing of a task that has begun. */
const ELSEWHERE = {
  "POST /v1/config/check": { yaml: "desk: {}" },
  "POST /v1/schedules/{name}/run": {},
  "POST /v1/visitors": {},
  "POST /v1/visitors/renew": {},
  "POST /v1/channels/{name}": {},
  "POST /v1/notify/{token}": {},
  "POST /v1/knowledge/{name}/documents": { documents: [{ id: "a", title: "A", text: "Approve." }] },
  "POST /v1/knowledge/{name}/search": { query: "Approve" },
  "POST /v1/knowledge/{name}/sync": {},
  "DELETE /v1/knowledge/{name}/documents/{id}": undefined,
  "DELETE /v1/knowledge/{name}/misses/{id}": undefined,
  "DELETE /v1/users/{id}/memory/{factId}": undefined,
};

/** This needs ciphers that the Worker in memory lacks, so `workerd/staff.test.ts` tries it. */
const IN_WORKERD = "POST /v1/tasks/{id}/socket-tokens";

/** Opens a shop in which each new chat of Ann's comes to this wait. */
async function deskWith(
  shop,
  { kind, service = {}, refund = {}, graphs = undefined, messages = 1 },
) {
  const tools = {
    refund: shop.world.service(service, { effect: "write", team, ...refund }),
    spare: shop.world.service({}, { approval: "staff" }),
    broken: shop.world.service(answering(400), { effect: "write", ...unasked }),
  };
  const model = (request) =>
    request.messages.at(-1).role === "user" ? call("refund", REFUND) : "Done.";
  shop.open(model, {
    tools,
    desk,
    graphs,
    mail: { notify: true },
    knowledge: { any: { description: "Articles." } },
    schedules: { any: { agent: "clerk", cron: "0 0 29 2 *", input: "Refund me." } },
  });
  const agent = graphs ? "order" : "clerk";
  const ann = { token: await shop.tokenFor("ann") };
  let chats = 0;

  async function begin() {
    const chat = { agent, chatId: `chat-${chats++}`, id: "" };
    for (let index = 0; index < messages; index++) {
      const body = { id: chat.chatId, messages: [said(`m${index}`, "Refund me.")] };
      const { headers } = await send(shop, ann, "POST /v1/ai-sdk/{agent}", chat, body);
      chat.id = headers.get("troika-task");
    }
    const task = await viewOf(shop, chat);
    expect(task.asks).toMatchObject([{ kind, team: "leads" }]);
    return { ...chat, ...waitIn(task) };
  }

  const staff = (teams) =>
    shop.tokenFor("bea", { role: "staff", teams, permissions: ["knowledge:write"] });
  const outsiders = [{ token: await staff([]) }, { token: await staff(["billing"]), user: "ann" }];
  return { begin, outsiders };
}

const viewOf = async (shop, { id }) => (await shop.send("GET", `/tasks/${id}`)).body;

/** Anybody on staff may reject a call, so that decision is left out. */
const waitIn = ({ id, seq, asks: [ask] }) => ({
  id,
  seq,
  askId: ask.id,
  callId: ask.callId,
  decisions: ask.decisions.filter((decision) => decision !== "reject"),
});

/** Calls a route, with its path filled in from the chat. */
async function send(shop, { token, user = "" }, route, chat, body = undefined) {
  const [method, pattern] = route.split(" ");
  const names = { ...chat, threadId: chat.chatId, user: "ann" };
  const path = pattern
    .replace("users/{id}", "users/{user}")
    .replace(/\{(\w+)\}/g, (_all, name) => names[name] ?? "any");
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    "x-chat-id": chat.chatId,
    ...(user && { "troika-user": user }),
  };
  const init = { method, headers, body: JSON.stringify(body) };
  const response = await shop.settle(
    shop.platform.fetch(new Request(`https://shop.test${path}`, init)),
  );
  const text = await shop.settle(response.text());
  expect(response.status, route).toBeLessThan(500);
  return { status: response.status, headers: response.headers, text };
}

async function wasDecided(shop, { id, decisions }) {
  const { events = [] } = (await shop.send("GET", `/tasks/${id}/events`)).body;
  return events.some(
    ({ type, decision }) => type === "ask.answered" && decisions.includes(decision),
  );
}

/** A new task or a fork must be no easier to decide than the original. */
async function mayDecideNew(shop, outsider, chat, made) {
  const task = made.traceId && (await viewOf(shop, made));
  if (!task?.asks.length) return false;
  const wait = { ...chat, ...waitIn(task) };
  const { status } = await send(shop, outsider, ANSWER, wait, { decision: wait.decisions[0] });
  return status !== 403;
}

for (const [name, wait] of Object.entries(WAITS))
  test(`no route lets another team decide ${name}`, async ({ shop }) => {
    const { begin, outsiders } = await deskWith(shop, wait);
    // Anybody may end a turn, but what a write has done stays for its team to settle.
    const mustStay = wait.kind === "outcome" || wait.kind === "undo";
    const breaches = [];
    let chat = await begin();
    for (const outsider of outsiders)
      for (const [route, bodiesFor] of Object.entries(ATTEMPTS))
        for (const index of bodiesFor(chat).keys()) {
          const body = bodiesFor(chat)[index];
          const tried = `${route} as ${outsider.user ?? "staff"}, with ${JSON.stringify(body)}`;
          const { status, text } = await send(shop, outsider, route, chat, body);
          expect(status === 400 && route !== ANSWER, `${tried}: ${text}`).toBe(false);
          if (status === 201 && (await mayDecideNew(shop, outsider, chat, JSON.parse(text))))
            breaches.push(tried);
          if ((await viewOf(shop, chat)).asks?.some(({ id }) => id === chat.askId)) continue;
          if (mustStay || (await wasDecided(shop, chat))) breaches.push(tried);
          chat = await begin();
        }
    expect(breaches).toEqual([]);
  });

test("every other route is refused to staff, or leaves the task as it was", async ({ shop }) => {
  const { begin, outsiders } = await deskWith(shop, WAITS["an approval"]);
  const chat = await begin();
  const { paths } = JSON.parse((await send(shop, outsiders[0], "GET /openapi.json", chat)).text);
  for (const [path, methods] of Object.entries(paths))
    for (const [method, { description = "" }] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${path}`;
      if (route in ATTEMPTS || route === IN_WORKERD) continue;
      const needsAdmin = description.startsWith("Least role: admin");
      const isKnown = needsAdmin || method === "get" || route in ELSEWHERE;
      expect(isKnown, `Add ${route} to ATTEMPTS, or to ELSEWHERE`).toBe(true);
      const body = method === "get" ? undefined : (ELSEWHERE[route] ?? {});
      for (const outsider of outsiders) {
        const { status } = await send(shop, outsider, route, chat, body);
        if (needsAdmin) expect(status, route).toBe(403);
      }
    }
  expect((await viewOf(shop, chat)).seq).toBe(chat.seq);
});

for (const [who, id, user] of [
  ["send Troika-User", "bea", "ann"],
  ["have the user's id", "ann", ""],
])
  test(`staff who ${who} cannot change a call's team by leaving the user's claims out`, async ({
    shop,
  }) => {
    const refund = { team: "${has(user.claims.vip) && user.claims.vip ? 'leads' : 'billing'}" };
    await deskWith(shop, { kind: "approval", refund });
    const ann = { token: await shop.tokenFor("ann", { claims: { vip: true } }) };
    const outsider = {
      token: await shop.tokenFor(id, { role: "staff", teams: ["billing"] }),
      user,
    };
    const task = await shop.ok(
      "POST",
      "/tasks",
      { agent: "clerk", input: "Refund me." },
      ann.token,
    );
    const teamAfter = async (writer) => {
      const body = { input: "Refund me.", ifBusy: "interrupt" };
      await send(shop, writer, "POST /v1/tasks/{id}/messages", task, body);
      return (await viewOf(shop, task)).asks[0].team;
    };
    expect([await teamAfter(outsider), await teamAfter(ann)]).toEqual(["admin", "leads"]);
  });
