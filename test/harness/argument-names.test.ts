// An argument whose name a provider would refuse has another name on the wire, and only there.
import * as fc from "fast-check";
import { mapSchema } from "../../src/expr/schema.ts";
import { mismatch } from "../../src/expr/validate.ts";
import { withRealNames, withSafeNames } from "../../src/harness/model/argument-names.ts";
import { offerableSchema } from "../../src/harness/tool/offer.ts";
import { claude } from "../support/claude.ts";
import { call, clerk, expect, test } from "../support/index.ts";

const text = { type: "string" };
const having = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

/** Sends a call's arguments out as history, and takes them back as a reply. */
function roundTrip(schema, args) {
  const tools = [{ name: "find", description: "", parameters: offerableSchema(schema) }];
  const calls = [{ id: "1", name: "find", arguments: JSON.stringify(args) }];
  const wire = withSafeNames({ system: "", tools, messages: [{ role: "assistant", calls }] });
  const offered = wire.tools[0].parameters;
  const sent = JSON.parse(wire.messages[0].calls[0].arguments);
  mapSchema(offered, (each) => {
    for (const name of Object.keys(each.properties ?? {})) expect(name).toMatch(/^[\w.-]{1,64}$/);
    return each;
  });
  expect(withRealNames({ calls: [{ name: "find", args: sent }] }, tools).calls[0].args).toEqual(
    args,
  );
  return { offered, sent };
}

const top = having({ $top: text });

test.for([
  [
    "in a list",
    having({ all: { type: "array", items: top } }),
    { all: [{ $top: "1" }] },
    { all: [{ top: "1" }] },
  ],
  [
    "in a tuple",
    having({ pair: { items: [text, top] } }),
    { pair: ["", { $top: "1" }] },
    { pair: ["", { top: "1" }] },
  ],
  [
    "in a union",
    having({ by: { oneOf: [text, top] } }),
    { by: { $top: "1" } },
    { by: { top: "1" } },
  ],
  [
    "in a map's values",
    having({ by: { additionalProperties: top } }),
    { by: { $top: { $top: "1" } } },
    { by: { $top: { top: "1" } } },
  ],
  [
    "in a recursive definition",
    {
      $ref: "#/$defs/a%20b",
      $defs: { "a b": { properties: { $and: { items: { $ref: "#/$defs/a%20b" } } } } },
    },
    { $and: [{ $and: [] }] },
    { and: [{ and: [] }] },
  ],
  [
    "in a constant",
    having({ by: { ...top, const: { $top: "1" } } }),
    { by: { $top: "1" } },
    { by: { top: "1" } },
  ],
  [
    "but not in free-form data",
    having({ $top: text, notes: { type: "object" } }),
    { $top: "1", notes: { $top: "2", top: "3" } },
    { top: "1", notes: { $top: "2", top: "3" } },
  ],
])("a name is replaced %s", ([, schema, args, expected]) => {
  const { offered, sent } = roundTrip(schema, args);
  expect([sent, mismatch(offered, sent)]).toEqual([expected, undefined]);
});

test("no two names become one", () => {
  const name = fc.string({
    unit: fc.constantFrom("a", "_", "$", "[", "é", "订", "x".repeat(60)),
    maxLength: 3,
  });
  const property = fc.property(fc.uniqueArray(name, { maxLength: 8 }), (names) => {
    const args = Object.fromEntries(names.map((each, index) => [each, `${index}`]));
    const { offered, sent } = roundTrip(
      having(Object.fromEntries(names.map((each) => [each, text]))),
      args,
    );
    expect([Object.keys(sent), offered.required ?? []]).toEqual(
      Array(2).fill(Object.keys(offered.properties)),
    );
    expect(Object.keys(sent)).toHaveLength(names.length);
  });
  fc.assert(property, { seed: 1 });
});

test("rules and the service get the real names, and Claude the safe ones, across a restart", async ({
  rig,
}) => {
  const args = { filter_status: "open" };
  const main = claude(rig, [{ thinking: "Hm.", ...call("orders", args) }, "Done."]);
  const orders = rig.service(
    {},
    {
      effect: "write",
      parameters: having({ "filter[status]": text }),
      require: "args['filter[status]'] == 'open'",
    },
  );
  const task = await rig.configure(clerk(main, { orders })).run("clerk");
  task.object.crash();
  await task.answer("approve");
  expect(orders.calls.map(({ body }) => body)).toEqual([{ "filter[status]": "open" }]);
  const { tools, messages } = main.requests[1].body;
  expect(tools[0].input_schema.properties.filter_status.description).toContain("filter[status]");
  expect(messages[1].content).toMatchObject([{ thinking: "Hm." }, { input: args }]);
});

test("a call that gives both names of an argument is refused", async ({ rig }) => {
  const main = rig.model([call("orders", { top: "1", $top: "2" }), "Done."]);
  const orders = rig.service({}, { parameters: top });
  await rig.configure(clerk(main, { orders })).run("clerk");
  expect([orders.calls, main.requests.length]).toEqual([[], 2]);
});
