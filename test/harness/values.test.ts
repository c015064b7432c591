import { call, clerk, describe, expect, flow, status, test, user } from "../support/index.ts";

const FORM = { "content-type": "application/x-www-form-urlencoded" };
const XML = { "content-type": "application/xml" };
const LONG_ID = "7341902288615043073";

/** Has a model call a tool once. `path` is what follows the service's address in the tool's URL. */
async function send(rig, args, { path = "", ...http }, settings = {}) {
  const service = rig.service({}, settings);
  const main = rig.model([call("act", args), "Done."]);
  const act = { ...service.config, http: { url: service.url + path, ...http } };
  rig.configure(clerk(main, { act }));
  const task = await rig.run("clerk", "Go.", user("ann", [], { org: null, teams: [] }));
  const sent = service.calls.map(({ url, body }) => ({
    path: url.slice(service.url.length),
    body,
  }));
  return { task, service, sent, told: main.requests[1]?.results[0] };
}

describe("a number with more digits than a double holds", () => {
  const cancel = { path: "/orders/${args.order}/cancel" };

  test.for([LONG_ID, "0.12345678901234567891", "1e999"])(
    "is not sent as %s, and the model is told to quote it",
    async (number, { rig }) => {
      const { sent, told } = await send(rig, `{"order":${number}}`, cancel);
      expect([sent, told]).toEqual([[], expect.stringContaining("Give it as a string")]);
    },
  );

  test("keeps its digits as a string", async ({ rig }) => {
    const { sent } = await send(rig, { order: LONG_ID }, cancel);
    expect(sent).toMatchObject([{ path: `/orders/${LONG_ID}/cancel` }]);
  });
});

test.for(["/cards/${args.id}", "/cards/${args.id}/", "/cards/${args.id}.json"])(
  "an empty argument does not turn a DELETE of %s into one of the collection",
  async (path, { rig }) => {
    const { sent, told } = await send(rig, { id: "" }, { method: "DELETE", path });
    expect([sent, told]).toEqual([[], expect.stringContaining("args.id is empty")]);
  },
);

const note = 'Say "hi"\nto R&D <now>';

test.for([
  ["JSON with a hole in a string", { body: '{"note": "${args.note}"}' }, { note }],
  ["JSON with a hole for a value", { body: "[${args.note}, ${args}]" }, [note, { note }]],
  ["one whole value", { body: "${args.note}" }, note],
  [
    "XML",
    { headers: XML, body: "<note>${args.note}</note>" },
    "<note>Say &quot;hi&quot;\nto R&amp;D &lt;now&gt;</note>",
  ],
  [
    "a form",
    { headers: FORM, body: "note=${args.note}" },
    "note=Say%20%22hi%22%0Ato%20R%26D%20%3Cnow%3E",
  ],
])("a value is escaped for a body that is %s", async ([, http, body], { rig }) => {
  expect((await send(rig, { note }, http)).sent).toMatchObject([{ body }]);
});

describe.for([
  ["a URL's query", (value) => ({ path: `?v=${value}` })],
  ["http.query", (v) => ({ query: { v } })],
  ["a form that is text", (value) => ({ headers: FORM, body: `v=${value}` })],
  ["a form that is a map", (v) => ({ headers: FORM, body: { v } })],
])("in %s", ([, http]) => {
  const parameters = ({ sent: [{ path, body }] }) =>
    typeof body === "string" ? body : path.slice(1);

  test("a list repeats its key", async ({ rig }) => {
    const made = await send(rig, { status: ["open", "held"] }, http("${args.status}"));
    expect(parameters(made)).toBe("v=open&v=held");
  });

  test.for([
    ["${args.status}", {}],
    ["${args.status}", { status: null }],
  ])("%s is left out for the arguments %j", async ([template, args], { rig }) => {
    expect(parameters(await send(rig, args, http(template)))).toBe("");
  });

  test.for([
    ["${user.claims.org}", /user.claims.org is null/],
    ["org-${user.claims.org}", /user.claims.org is null/],
    ["${user.claims.team}", /No such key/],
    ["${user.claims.teams}", /empty list/],
    ["is:public+${args.status}", /No such key|has no value/],
    ["${user.claims.?args.orValue(null)}", /is null/],
    ["${user.id}-${args.status}", /No such key/],
  ])("%s with no value stops the call, and lifts no filter", async ([template, cause], { rig }) => {
    const { sent, told } = await send(rig, {}, http(template));
    expect([sent, told]).toEqual([[], expect.stringMatching(cause)]);
  });
});

test.for([[["${user.claims.org}"]], ["${user.id}-${user.claims.org}"]])(
  "a null claim within the field %j is not sent as a word",
  async ([org], { rig }) => {
    expect((await send(rig, {}, { query: { org } })).sent).toEqual([]);
  },
);

test("http.query is added to the URL's own, and keeps values that are merely false", async ({
  rig,
}) => {
  const query = { n: "${args.n}", all: "${args.all}", q: "${args.q}", size: 5, me: "${user.id}" };
  const { sent } = await send(rig, { n: 0, all: false, q: "" }, { path: "?v=2", query });
  expect(sent).toMatchObject([{ path: "?v=2&n=0&all=false&q=&size=5&me=ann" }]);
});

test.for([
  ["GET", [{ path: "" }]],
  ["DELETE", []],
])("an empty list in the query of a %s sends %j", async ([method, expected], { rig }) => {
  const { sent } = await send(rig, { ids: [] }, { method, query: { id: "${args.ids}" } });
  expect(sent).toMatchObject(expected);
});

describe.for([
  ["a URL's query", (value) => ({ path: `?v=${value}` })],
  ["http.query", (v) => ({ query: { v } })],
  ["a form that is text", (value) => ({ headers: FORM, body: `v=${value}` })],
  ["a form that is a map", (v) => ({ headers: FORM, body: { v } })],
  ["a form of the arguments", () => ({ headers: FORM })],
])("with nested: brackets, in %s", ([, http]) => {
  const sendAs = (rig, v) => send(rig, { v }, { ...http("${args.v}"), nested: "brackets" });

  test("maps and lists go in brackets", async ({ rig }) => {
    const [{ path, body }] = (await sendAs(rig, { items: [{ id: 7 }], paid: false })).sent;
    expect(decodeURIComponent(path.slice(1) || body)).toBe("v[items][0][id]=7&v[paid]=false");
  });

  test.for([
    [{ "a][b": 1 }, "square bracket"],
    [{ "": 1 }, "is empty"],
    [{ a: [] }, "would be left out"],
    [{ a: null }, "would be left out"],
    [{ a: "\ud83d" }, "half of a character"],
  ])("a write of %j is refused", async ([value, cause], { rig }) => {
    const { sent, told } = await sendAs(rig, value);
    expect([sent, told]).toEqual([[], expect.stringContaining(cause)]);
  });
});

test.for([
  [{ me: "${user.id}", status: "${args.status}" }, [{ path: "?f%5Bme%5D=ann" }]],
  [{ org: "${user.claims.org}" }, []],
  [[{ teams: "${user.claims.teams}" }], []],
  ["${user.claims}", []],
])("in brackets, only an argument can be missing from %j", async ([f, expected], { rig }) => {
  const { sent } = await send(rig, {}, { method: "GET", query: { f }, nested: "brackets" });
  expect(sent).toMatchObject(expected);
});

test.for([
  [{ query: { me: "${user.id}", f: "${args.f}" } }, "me"],
  [{ path: "?me=${user.id}", query: { f: "${args.f}" } }, "me[0]"],
  [{ path: "?me=${user.id}&f=${args.f}" }, "me"],
  [{ query: { me: "${args.me}", f: "${args.f}" } }, "me"],
])("an exploded map cannot set another parameter of %j", async ([http, key], { rig }) => {
  const styles = { query: { f: { style: "form" } } };
  const { sent, told } = await send(rig, { f: { [key]: "bob" } }, { ...http, styles });
  expect([sent, told]).toEqual([[], expect.stringContaining("would also set the parameter me")]);
});

test("a style under a mistyped name is reported", async ({ rig }) => {
  const http = { query: { tags: "${args.tags}" }, styles: { query: { tag: { style: "form" } } } };
  await expect(send(rig, {}, http)).rejects.toThrow('Did you mean "tags"?');
});

test.for([
  [null, ""],
  ["${args.note}", ""],
  ["${null}", null],
])("the body %j is sent as %j", async ([template, body], { rig }) => {
  expect((await send(rig, {}, { body: template })).sent).toEqual([{ path: "", body }]);
});

test("a form's key that cannot be encoded is not sent as another", async ({ rig }) => {
  expect((await send(rig, { "\ud83d": 1 }, { headers: FORM })).sent).toEqual([]);
});

test("rules, the approver and the service all see an argument's default", async ({ rig }) => {
  const parameters = { properties: { limit: { type: "integer", default: 20 } } };
  const settings = { parameters, approval: "staff", require: "args.limit == 20" };
  const { task, service } = await send(rig, {}, { path: "?limit=${args.limit}" }, settings);
  expect(task.asks).toMatchObject([{ args: { limit: 20 } }]);
  await task.answer("approve");
  expect(service.calls).toMatchObject([{ url: `${service.url}?limit=20` }]);
});

test.for([["root\n"], [" root"], [null]])(
  "the value %j is not sent in a header",
  async ([name], { rig }) => {
    expect((await send(rig, { name }, { headers: { "x-name": "${args.name}" } })).sent).toEqual([]);
  },
);

test("a value cannot rewrite the headers of a multipart body's part", async ({ rig }) => {
  const headers = { "content-type": "multipart/form-data; boundary=B" };
  const body =
    '--B\r\nContent-Disposition: form-data; filename="${args.name}"\r\n\r\n${args.text}\r\n--B--';
  expect((await send(rig, { name: 'x"; name="owner', text: "" }, { headers, body })).sent).toEqual(
    [],
  );
  expect((await send(rig, { name: "x", text: '"Hi"\n' }, { headers, body })).sent).toHaveLength(1);
});

test("an argument that differs from a parameter only in case is refused", async ({ rig }) => {
  const parameters = { type: "object", properties: { amount: { type: "number" } } };
  const { sent, told } = await send(rig, { amount: 1, Amount: 9999 }, {}, { parameters });
  expect([sent, told]).toEqual([[], expect.stringContaining("only in case")]);
});

test("a key is masked without its scheme, in an address's path, and in what verify finds", async ({
  rig,
}) => {
  const pay = rig.service(status(500), {
    effect: "write",
    approval: "none",
    callback: true,
    verify: "check",
  });
  const check = rig.service(() => ({
    happened: true,
    result: ["sk_live_1", "PATHKEY0123456789", pay.calls[0].headers.get("troika-callback")],
  }));
  Object.assign(rig.env, { AUTH: "Bearer sk_live_1", PAY: `${pay.url}/PATHKEY0123456789` });
  const http = { url: "${env.PAY}", headers: { authorization: "${env.AUTH}" } };
  rig.configure({
    tools: { pay: { ...pay.config, http }, check },
    graphs: flow({ pay: { tool: "pay" } }),
  });
  expect((await rig.run("flow")).output).toEqual(["[secret]", "[secret]", "[secret]"]);
});

test("a callback's signature is masked where a service quotes only the path", async ({ rig }) => {
  const pathOf = ({ headers }) => new URL(headers.get("troika-callback")).pathname;
  const pay = rig.service((request) => new Response(`Bad ${pathOf(request)}`, { status: 400 }), {
    callback: true,
  });
  rig.configure({ tools: { pay }, graphs: flow({ pay: { tool: "pay" } }) });
  const stored = JSON.stringify(await (await rig.run("flow")).events());
  expect(stored).toContain("Bad /callbacks/");
  expect(stored).not.toContain(pathOf(pay.calls[0]).split("/").at(-1));
});
