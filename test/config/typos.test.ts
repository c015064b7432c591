import { askSchema } from "../../src/api/ask.ts";
import { messageSchema } from "../../src/api/message.ts";
import { evaluate } from "../../src/expr/expression.ts";
import { unknownField } from "../../src/expr/fields.ts";
import { undeclaredKeys } from "../../src/expr/undeclared.ts";
import { dataSchemaOf } from "../../src/features/webhooks/event-fields.ts";
import { call, clerk, describe, expect, staff, test } from "../support/index.ts";

const url = "https://shop.test/";
const having = (properties) => ({ type: "object", properties });
const meaning = (right) => [expect.stringContaining(`Did you mean "${right}"?`)];
const messagesOf = (rig, document) =>
  rig.configs.build(document).issues.map(({ message }) => message);

describe("a tool's rules and templates", () => {
  const parameters = having({
    amount: { type: "number" },
    to: { anyOf: [having({ city: {} }), { type: "null" }] },
    lines: { type: "array", items: having({ sku: {} }) },
    extra: { anyOf: [having({ known: {} }), { type: "object" }] },
  });
  const shop = (settings) => ({
    tools: {
      refund: { http: { url }, parameters, ...settings },
      find: { http: { url }, effect: "read", parameters: having({ order: {} }) },
    },
  });

  test.for([
    ["task.calls.exists(c, c.tool == 'refnd')", "refund"],
    ["task.calls.all(each, 'refnd' != each['tool'])", "refund"],
    ["task.calls.filter(c, c.ok).exists(d, d.tool in ['find', 'refnd'])", "refund"],
    ["task.calls[0].tool == 'refnd'", "refund"],
    ["args.amout > 1", "amount"],
    ["has(args.to.cty)", "city"],
    ["args.lines.all(line, line.sk != '')", "sku"],
    ["args.lines[0].sk != ''", "sku"],
    ["task.calls.exists(c, c.args.ordr == 1 && c.ok && c.tool == 'find')", "order"],
    ["task.calls.all(c, c.tool != 'find' || c.args.ordr == 1)", "order"],
    ["task.calls.filter(c, c.tool == 'find').exists(d, d.args.ordr == 1)", "order"],
  ])("%s is an issue", ([require, right], { rig }) => {
    expect(messagesOf(rig, shop({ require }))).toEqual(meaning(right));
  });

  test.for([
    "task.calls.exists(c, c.tool == 'ask_user' && c.args.question != '')",
    "task.calls.exists(c, c.args.anything == 1)",
    "task.calls.exists(c, c.tool != 'find' && c.args.amount == 1)",
    "task.calls.exists(c, c.tool == 'find' || c.args.amount == 1)",
    "task.calls.exists(c, c.tool in ['find', 'refund'] && c.args.amount == 1)",
    "task.calls.exists(c, c.tool == 'find' && task.calls.exists(c, c.args.amount == 1))",
    "task.calls.exists(c, c.result.parts.exists(c, c.tool == 'hammer'))",
    "task.calls.map(c, c.result).exists(c, c.tool == 'hammer')",
    "args.extra.anything == 1 && args.lines.size() > 0",
    "[{'other': 1}].all(args, args.other == 1)",
  ])("%s is no issue", (require, { rig }) => {
    expect(messagesOf(rig, shop({ require }))).toEqual([]);
  });

  test.for([
    { askWhen: "args.amout > 1" },
    { approvalMessage: "Refund ${args.amout}?" },
    { result: "${args.amout}" },
    { show: { paid: "${args.amout}" } },
    { stub: { result: "${args.amout}" } },
    { http: { url, query: { sum: "${args.amout}" } } },
    { http: { url, body: { sum: "${args.amout}" } } },
  ])("%j is an issue", (settings, { rig }) => {
    expect(messagesOf(rig, shop(settings))).toEqual(meaning("amount"));
  });

  test("a tool that verifies may read what Troika gives it", ({ rig }) => {
    const document = shop({ verify: "find" });
    document.tools.find.http = { url: `${url}\${args.callId}` };
    expect(messagesOf(rig, document)).toEqual([]);
  });

  test("an agent's done.require is checked too", ({ rig }) => {
    const done = { require: "calls.exists(c, c.tool == 'refnd')" };
    const document = clerk({ baseUrl: url, model: "any" }, shop({}).tools, { done });
    expect(messagesOf(rig, document)).toEqual(meaning("refund"));
  });

  test("a stored config keeps its rule, typos and all", ({ rig }) => {
    const stored = JSON.stringify(shop({ askWhen: "args.amout > 1" }));
    expect(rig.configs.compile(stored).catalog.refund.askWhen).toBe("args.amout > 1");
  });
});

describe("a webhook", () => {
  const hook = (settings) => ({ webhooks: [{ url, body: "Hello.", ...settings }] });

  test.for([
    [{ body: { text: "${data.ask.mesage}" } }, "message"],
    [{ when: "data.staus == 'failed'" }, "status"],
    [{ when: "type == 'ask.opend'" }, "ask.opened"],
    [{ events: ["message.added"], when: "data.message.files.all(f, f.nme != '')" }, "name"],
  ])("%j is an issue", ([settings, right], { rig }) => {
    expect(messagesOf(rig, hook(settings))).toEqual(meaning(right));
  });

  test("may read what any one of its events has, and no more", ({ rig }) => {
    const body = "${data.ask.args.any} ${data.output.any} ${data.metadata.any}";
    expect(messagesOf(rig, hook({ body }))).toEqual([]);
    expect(messagesOf(rig, hook({ body, events: ["turn.ended"] }))).toHaveLength(1);
  });

  test("may read the event's type", async ({ rig }) => {
    const receiver = rig.service({});
    const settings = { url: receiver.url, when: "type == 'turn.ended'", body: { is: "${type}" } };
    await rig.configure({ ...clerk(rig.model(["Hello."])), ...hook(settings) }).run("clerk");
    await rig.clock.advance(1000);
    expect(receiver.calls.map(({ body }) => body)).toEqual([{ is: "turn.ended" }]);
    expect(evaluate("[1].map(type, type + 1)", {}).value).toEqual([2]);
    expect(evaluate("type(type) == string", { type: "a" }).value).toBe(true);
  });

  test.for([
    ["ask.opened", "ask", askSchema],
    ["message.added", "message", messageSchema],
  ])("on %s may read every field of the %s", ([event, field, { shape }]) => {
    const isUnknown = (name) => unknownField(dataSchemaOf([event]), [field, name]);
    expect(Object.keys(shape).filter(isUnknown)).toEqual([]);
  });

  test("may read every field that real events have", async ({ rig }) => {
    const receiver = rig.service({});
    const events = rig.configs.schema.shape.webhooks.unwrap().element.shape.events.unwrap()
      .element.options;
    const pay = rig.service({}, { effect: "write", approval: "staff", show: "Paid." });
    const main = rig.model([call("pay"), call("flow"), "Paid.", call("pay", { again: true })]);
    rig.configure({
      ...clerk(main, { pay }, { tools: ["pay", "flow"] }),
      graphs: { flow: { start: "say", nodes: { say: { value: 1 } } } },
      webhooks: [{ url: receiver.url, events, secret: "whsec_c2VjcmV0" }],
    });
    const task = await rig.run("clerk");
    await task.answer("approve", { note: "Fine." });
    await task.say("Again.");
    await task.cancel();
    const sam = staff("sam");
    await task.change("takeOver", { releaseAfterSeconds: 60 }, sam);
    await task.change("reply", { text: "Often pays.", note: true }, sam);
    await task.change("release", { note: "Be kind." }, sam);
    const { message } = (await task.events("message.added"))[1];
    await task.change("rate", { messageId: message.id, rating: "up", comment: "Good." });
    await rig.clock.advance(1000);
    const sent = receiver.calls.map(({ body }) => body);
    expect(events.filter((event) => !sent.some(({ type }) => type === event))).toEqual([]);
    expect(
      sent.flatMap(({ type, data }) => undeclaredKeys(dataSchemaOf([type]), data) ?? []),
    ).toEqual([]);
  });
});
