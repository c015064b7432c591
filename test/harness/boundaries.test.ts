import { redactText } from "../../src/harness/redact.ts";
import { expect, flow, status, test } from "../support/index.ts";

/** Calls a tool once, from a graph. `shape` makes its settings from its service's URL. */
async function callOnce(rig, answer, args = {}, shape = () => ({}), more = {}) {
  const service = rig.service(answer, { approval: "none" });
  const tools = { look: { ...service.config, ...shape(service.url) } };
  rig.configure({ tools, graphs: flow({ step: { tool: "look", input: "${input}" } }), ...more });
  return { task: await rig.run("flow", args), calls: service.calls };
}

const byId = (url) => ({ http: { method: "GET", url: `${url}/orders/\${args.id}` } });
const body = (content, type) => () => new Response(content, { headers: { "content-type": type } });
const stored = ({ object }) =>
  JSON.stringify(
    object.db.prepare("SELECT events FROM journal UNION ALL SELECT text FROM texts").all(),
  );

test("an argument stays in its place in a URL", async ({ rig }) => {
  const { calls } = await callOnce(rig, {}, { id: "../x?all=1#@é" }, byId);
  expect(calls[0].url).toMatch(/\/orders\/\.\.%2Fx%3Fall%3D1%23%40%C3%A9$/);
});

test.for(["", null, ".", ".."])(
  "the path segment %j is an error, and nothing is sent",
  async (id, { rig }) => {
    const { task, calls } = await callOnce(rig, {}, { id }, byId);
    expect([task.reason.code, calls]).toEqual(["tool", []]);
  },
);

test("an argument cannot add a header, or be read as a template", async ({ rig }) => {
  rig.env.KEY = "secret-key";
  const noted = (url) => ({ http: { url, headers: { note: "${args.note}" } } });
  expect((await callOnce(rig, {}, { note: "a\r\nadmin: 1" }, noted)).calls).toEqual([]);
  const { calls } = await callOnce(rig, {}, { note: "${env.KEY}" }, noted);
  expect(calls[0].headers.get("note")).toBe("${env.KEY}");
});

test.for([
  [{ url: "https://${args.host}/x" }, "only env may set"],
  [{ url: "https://other.test/x" }, 'not among "hosts"'],
  [{ url: "https://world.test/${env.TROIKA_ADMIN_KEY}" }, "Troika's own"],
])("the config may not have %j", ([http, message], { rig }) => {
  const issues = rig.issuesIn({ hosts: ["world.test"], tools: { look: { http } } });
  expect(issues).toEqual([
    { path: "tools.look.http.url", message: expect.stringContaining(message) },
  ]);
});

test("a host that comes from env is held to hosts at the call", async ({ rig }) => {
  rig.env.BASE = "https://other.test";
  const fromEnv = () => ({ http: { url: "${env.BASE}/x" } });
  const { task } = await callOnce(rig, {}, {}, fromEnv, { hosts: ["*.other.test"] });
  expect(task.reason.message).toContain('other.test is not among "hosts"');
});

test.for([200, 400])("a secret that is echoed in a %i is never stored", async (code, { rig }) => {
  rig.env.KEY = "secret-key";
  const echo = ({ headers }) => status(code, { got: headers.get("authorization") })();
  const signed = (url) => ({ http: { url, headers: { authorization: "Bearer ${env.KEY}" } } });
  const { task, calls } = await callOnce(rig, echo, {}, signed);
  expect(calls[0].headers.get("authorization")).toBe("Bearer secret-key");
  expect(stored(task)).toContain("Bearer [secret]");
  expect(stored(task)).not.toContain("secret-key");
});

test("an error's body is masked before it is escaped", async ({ rig }) => {
  const answer = status(409, { error: "owner:\n555-867-5309" });
  const { task } = await callOnce(rig, answer, {}, undefined, { redact: ["phone"] });
  expect(task.reason.message).toContain("owner:\\n[phone]");
  expect(stored(task)).not.toContain("867-5309");
});

test.for([
  ["with a quote, in a header", 'hunter"two', (url) => ({ url, headers: { key: "${env.SHOP}" } })],
  ["of 13 characters, in a URL", "hunter2345678", (url) => ({ url: `${url}?k=\${env.SHOP}` })],
  ["of 8 characters, in a query", "hunter/2", (url) => ({ url, query: { k: "${env.SHOP}" } })],
])("a secret %s is masked in results and errors", async ([, secret, http], { rig }) => {
  rig.env.SHOP = secret;
  for (const code of [200, 409]) {
    const echo = ({ url, headers }) => status(code, { url, key: headers.get("key") })();
    const { task } = await callOnce(rig, echo, {}, (url) => ({ http: http(url) }));
    expect(stored(task)).toContain("[secret]");
    expect(stored(task)).not.toContain("hunter");
  }
});

test("redaction comes before the journal", async ({ rig }) => {
  const answer = { "ann@example.com": [4111111111111111, "Call +44 20 7946 0958 about SSN-123."] };
  const redact = ["email", "card", "phone", { pattern: "SSN-\\d+" }];
  const { task } = await callOnce(rig, answer, {}, undefined, { redact });
  expect(task.output).toEqual({ "[email]": ["[card]", "Call [phone] about [redacted]."] });
  expect(stored(task)).not.toMatch(/ann@|4111|7946|SSN-123/);
});

test.for([
  ["4242 4242  4242 4242 123", "[card] 123"],
  ["4242\u00A04242\u00A04242\u00A04242.", "[card]."],
  ["4242.4242.4242.4242, 4242 – 4242-4242\t4242", "[card], [card]"],
  ["卡号４２４２４２４２４２４２４２４２。", "卡号[card]。"],
  ["4111 1111 1111 1111 12 27", "[card] 12 27"],
  ["4111 1111 1111 1112", "4111 1111 1111 1112"],
  ["订单88231已退款请联系ann@shop.example获取发票", "订单88231已退款请联系[email]获取发票"],
  ["ann@shop.example로 보내 주세요", "[email]로 보내 주세요"],
  ["parcel 9999999999999995", "parcel 9999999999999995"],
  ["ORD-4111111111111111", "ORD-4111111111111111"],
  ["4111111111111111ab", "4111111111111111ab"],
  ["order 2026-12-01 for 1234567", "order 2026-12-01 for 1234567"],
])("%s is redacted as %s", ([text, masked]) => {
  expect(redactText(text, [], ["card", "phone", "email"])).toBe(masked);
});

test("a pattern that would backtrack for ever ends", () => {
  const text = `${"a".repeat(50_000)}!`;
  expect(redactText(text, [], [{ pattern: "^(a+)+$" }, "email"]) === text).toBe(true);
});

test("a response that never ends is cut off at 8 MiB", async ({ rig }) => {
  let sent = 0;
  const endless = new ReadableStream({
    pull(controller) {
      sent++;
      controller.enqueue(new Uint8Array(2 ** 20).fill(97));
    },
  });
  const { task } = await callOnce(rig, body(endless, "text/plain"));
  expect(task.reason.message).toContain("over 8 MiB");
  expect(sent).toBeLessThan(16);
});

test.for([
  ["XML", body("<a>1</a>", "application/xml"), "<a>1</a>"],
  ["JSON that is labelled as text", body('{"a":1}', "text/plain"), { a: 1 }],
  ["Latin-1", body(Uint8Array.of(233), "text/plain; charset=iso-8859-1"), "é"],
  [
    "a long id",
    body('{"id":12345678901234567891}', "application/json"),
    { id: "12345678901234567891" },
  ],
  [
    "a PDF",
    body(new Uint8Array(9), "application/pdf"),
    { binary: true, contentType: "application/pdf", bytes: 9 },
  ],
])("%s comes back in a form that a model can read", async ([, answer, output], { rig }) => {
  expect((await callOnce(rig, answer)).task.output).toEqual(output);
});

test("result keeps a part, and where it cannot, the call has still succeeded", async ({ rig }) => {
  const kept = () => ({ effect: "write", result: { id: "${body.refund_id}" } });
  expect((await callOnce(rig, { refund_id: "R1", ledger: "x" }, {}, kept)).task.output).toEqual({
    id: "R1",
  });
  const { task } = await callOnce(rig, { ledger: "hidden" }, {}, kept);
  expect(task.output).toEqual({ ok: true, note: expect.stringContaining("refund_id") });
});
