import { describe, expect, test } from "../support/index.ts";
import { imported, operationsOf } from "../support/openapi.ts";

const TEXT = { type: "string" };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const object = (properties, required = []) => ({ type: "object", properties, required });
const bodyOf = (schema, type = "application/json") => ({
  requestBody: { content: { [type]: { schema } } },
});
const header = (name, more) => ({ name, in: "header", required: true, schema: TEXT, ...more });
const signingIn = (securitySchemes, ...ways) => ({
  components: { securitySchemes },
  security: ways.map((name) => ({ [name]: [] })),
});

test.for([
  ["POST", {}],
  ["DELETE", {}],
  ["POST", bodyOf(object({ note: TEXT }))],
  ["PUT", bodyOf(TEXT, "text/plain")],
  ["POST", { requestBody: { content: {} } }],
])("a %s with no body to send has no body and no type", async ([method, operation], { rig }) => {
  const { send, warnings } = await imported(rig, `${method} /orders/{id}`, operation);
  const { path, body, headers } = await send({ id: "7" });
  expect([path, body, headers.get("content-type"), warnings]).toEqual(["/orders/7", "", null, []]);
});

test.for([
  [["application/json-patch+json", "application/json"], "application/json"],
  [["application/xml", "application/*+json"], "application/json"],
  [["*/*"], "application/json"],
  [["application/merge-patch+json"], "application/merge-patch+json"],
])("a body of the types %j is sent as %s", async ([types, expected], { rig }) => {
  const content = Object.fromEntries(types.map((type) => [type, { schema: { type: "object" } }]));
  const { send } = await imported(rig, "POST /a", { requestBody: { content } });
  const { headers, body } = await send({ body: { a: null } });
  expect([headers.get("content-type"), body]).toEqual([expected, { a: null }]);
});

test("a model is offered no credential, and no header that the request sets", async ({ rig }) => {
  const names = ["authorization", "Accept", "Content-Type", "Idempotency-Key", "x-key", "X-Shop"];
  const document = signingIn({ key: { type: "apiKey", in: "header", name: "X-Key" } }, "key");
  const operation = { parameters: names.map((name) => header(name)) };
  const { tool, send } = await imported(rig, "GET /a", operation, document);
  expect(Object.keys(tool.parameters.properties)).toEqual(["X-Shop"]);
  const { headers } = await send({ "X-Shop": "north" });
  expect([headers.get("x-key"), headers.get("x-shop")]).toEqual(["hush", "north"]);
});

test("of several ways to sign in, a token is taken before a password", async ({ rig }) => {
  const schemes = {
    login: { type: "http", scheme: "basic" },
    key: { type: "http", scheme: "Bearer" },
  };
  const { send } = await imported(rig, "GET /a", {}, signingIn(schemes, "login", "key"));
  expect((await send({})).headers.get("authorization")).toBe("Bearer hush");
});

test("an id with more digits than a double holds can be given as text", async ({ rig }) => {
  const parameters = [{ name: "id", in: "path", schema: { type: "integer", format: "int64" } }];
  const { send } = await imported(rig, "GET /a/{id}", { parameters });
  expect((await send({ id: "7341902288615043073" })).path).toBe("/a/7341902288615043073");
  expect((await send({ id: "all" })).path).toBeUndefined();
});

test("each operation has a usable name of its own", async () => {
  const ids = [
    "查询工单",
    "创建工单",
    "créerCommande",
    "получитьЗаказ",
    "???",
    "get_a",
    "getA",
    "get_a_2",
  ];
  const paths = Object.fromEntries(
    ids.map((operationId, at) => [`/p${at}`, { get: { operationId } }]),
  );
  const { operations } = await operationsOf({ paths });
  expect(operations.map(({ name }) => name)).toEqual([
    ...["cha_xun_gong_dan", "chuang_jian_gong_dan", "creer_commande", "poluchit_zakaz", "get_p4"],
    ...["get_a", "get_a_3", "get_a_2"],
  ]);
});

describe("a body that the document allows is sent", () => {
  const [cat, dog] = [object({ lives: { type: "integer" } }), object({ breed: TEXT })];
  const closed = (schema) => ({ ...schema, additionalProperties: false });
  const schemas = {
    Pet: { ...object({ kind: TEXT }, ["kind"]), discriminator: { propertyName: "kind" } },
    Cat: { allOf: [ref("Pet"), cat] },
    Dog: { allOf: [ref("Pet"), dog] },
    Shape: { ...object({ name: TEXT }), oneOf: [ref("Box"), ref("Ball")] },
    Box: { allOf: [ref("Shape"), object({ side: TEXT }, ["side"])] },
    Ball: { allOf: [ref("Shape"), object({ radius: TEXT }, ["radius"])] },
    Named: object({ id: { ...TEXT, readOnly: true }, name: TEXT }),
    Filter: { oneOf: [object({ is: TEXT }, ["is"]), object({ not: ref("Filter") }, ["not"])] },
    Node: object({ name: TEXT, next: { allOf: [ref("Node"), object({ gap: TEXT })] } }),
  };
  const extended = (more) => ({ allOf: [ref("Named"), more] });
  const conditional = JSON.parse('{"if":{"required":["a"]},"then":{"properties":{"b":{}}}}');

  test.for([
    ["branches overlap", { oneOf: [cat, dog] }, { lives: 9 }, { lives: 9, age: 1 }],
    [
      "it has a key of another branch",
      { oneOf: [object({ id: TEXT }, ["id"]), object({ email: TEXT, name: TEXT }, ["email"])] },
      { id: "7", name: "Ann" },
      { name: "Ann" },
    ],
    [
      "one branch takes any key",
      { anyOf: [{ ...cat, required: ["lives"] }, dog, { type: "object" }] },
      { age: 1 },
      1,
    ],
    [
      "only a discriminator names the tag",
      { oneOf: [cat, dog], discriminator: { propertyName: "kind" } },
      { kind: "cat", lives: 9 },
      { kind: 1 },
    ],
    ["it is a subtype", ref("Pet"), { kind: "Dog", breed: "pug" }, { breed: "pug" }],
    [
      "it is the subtype that is named",
      ref("Cat"),
      { kind: "Cat", lives: 9 },
      { kind: "Cat", breed: "pug" },
    ],
    ["branches include their union", ref("Shape"), { name: "a", side: "1" }, { name: "a" }],
    ["a union contains itself", ref("Filter"), { not: { not: { is: "a" } } }, {}],
    ["a schema extends itself", ref("Node"), { next: { name: "b", gap: "1" } }, { last: 1 }],
    [
      "a union is nullable",
      object({ a: { nullable: true, oneOf: [cat, TEXT] } }),
      { a: null },
      { a: 1 },
    ],
    [
      "a reference is nullable",
      object({ a: { nullable: true, allOf: [ref("Named")] } }),
      { a: null },
      { a: 1 },
    ],
    [
      "each part is closed",
      { allOf: [closed(cat), closed(dog)] },
      { lives: 9, breed: "pug" },
      { age: 1 },
    ],
    [
      "two parts share a third",
      { allOf: [extended(cat), extended(dog)] },
      { name: "a" },
      { name: 1 },
    ],
    [
      "another part requires what is read-only",
      extended({ required: ["id", "name"] }),
      { name: "a" },
      {},
    ],
    [
      "a reference has properties beside it",
      { ...ref("Named"), ...cat },
      { name: "a", lives: 9 },
      { name: 1 },
    ],
    [
      "a condition brings a property",
      { ...object({ a: TEXT }), ...conditional },
      { a: "", b: 1 },
      { c: 1 },
    ],
    [
      "a type has a capital, and a bound is text",
      object({ a: { type: "Integer", maximum: "9" } }),
      { a: 9 },
      { a: 10 },
    ],
    [
      "choices have the wrong type",
      object({ a: { ...TEXT, enum: [1, true] } }),
      { a: "1" },
      { a: "2" },
    ],
    [
      "properties are named like keywords",
      object({ default: TEXT, title: TEXT }),
      { default: "a", title: "b" },
      { title: 1 },
    ],
  ])("when %s", async ([, schema, valid, invalid], { rig }) => {
    const { send } = await imported(rig, "POST /a", bodyOf(schema), { components: { schemas } });
    expect(await send({ body: valid })).toMatchObject({ body: valid });
    expect(await send({ body: invalid })).toEqual({ told: expect.any(String) });
  });
});

test("schemas that multiply at each level give a tool of a bounded size", async ({ rig }) => {
  const level = (at) =>
    object(Object.fromEntries([..."abcdef"].map((key) => [key, ref(`L${at + 1}`)])));
  const levels = Array.from({ length: 12 }, (_, at) => [`L${at}`, at < 11 ? level(at) : TEXT]);
  const document = { components: { schemas: Object.fromEntries(levels) } };
  const { tool, warnings } = await imported(rig, "POST /a", bodyOf(ref("L0")), document);
  expect(JSON.stringify(tool).length).toBeLessThan(100_000);
  expect(warnings).toEqual([expect.stringContaining("the body is too large")]);
});

const taking = (parameter) => ({ parameters: [{ name: "v", schema: TEXT, ...parameter }] });

test.for([
  ["GET", taking({ in: "cookie" }), "the cookie parameter v is left out"],
  ["GET", taking({ in: "header" }), "the header parameter v is left out"],
  ["GET", taking({ in: "path" }), "the path has no place for it"],
  ["POST", taking({ in: "formData" }), "the formData parameter v is left out"],
  ["GET", taking({ in: "query", allowReserved: true }), "despite allowReserved"],
  ["GET", taking({ in: "query", style: "matrix", schema: { type: "array" } }), "the style matrix"],
  ["GET", taking({ in: "query", schema: { type: "array", items: object({}) } }), "sent as JSON"],
  ["GET", taking({ in: "query", schema: { type: "date" } }), 'the unknown type "date"'],
  ["GET", taking({ in: "query", schema: { maximum: "1,5" } }), "maximum that is not a number"],
  ["GET", bodyOf(object({ a: TEXT })), "its body is left out"],
  [
    "POST",
    bodyOf(object({ a: TEXT }), "multipart/form-data"),
    "multipart/form-data cannot be sent",
  ],
  ["POST", bodyOf(object({ a: TEXT }), "application/xml"), "application/xml cannot be sent"],
  ["POST", bodyOf(TEXT, "application/x-ndjson"), "application/x-ndjson cannot be sent"],
  ["POST", bodyOf({ ...TEXT, format: "binary" }, "*/*"), "*/* cannot be sent"],
])("what a %s cannot send is named: %j", async ([method, operation, warning], { rig }) => {
  const { warnings } = await imported(rig, `${method} /a`, operation);
  expect(warnings).toEqual([expect.stringContaining(warning)]);
});

test("a way of signing in that a tool lacks is named", async ({ rig }) => {
  const document = signingIn({ login: { type: "http", scheme: "digest" } }, "login");
  const { tool, warnings } = await imported(rig, "GET /a", {}, document);
  expect([tool.http.headers, warnings]).toEqual([undefined, [expect.stringContaining("digest")]]);
});

test("an operation that can have no tool is named", async () => {
  const { warnings } = await operationsOf({
    paths: { "/a": { options: {} }, "/b": { $ref: "b.yaml" } },
  });
  expect(warnings).toEqual([
    expect.stringContaining("OPTIONS /a"),
    expect.stringContaining("b.yaml"),
  ]);
});
