import { join } from "node:path";
import { parse, stringify } from "yaml";
import { addressIn } from "../../cli/deploy/wrangler.ts";
import { operationsIn } from "../../cli/openapi/operations.ts";
import { toolOf } from "../../cli/openapi/tool.ts";
import { test as served } from "../support/chats.ts";
import { folder, troika } from "../support/cli.ts";
import { call, clerk, expect, test } from "../support/index.ts";

const note = { $ref: "#/components/schemas/Note" };
const documentFor = (url) => ({
  openapi: "3.0.3",
  servers: [{ url: `${url}/{version}`, variables: { version: { default: "v2" } } }],
  security: [{ shopKey: [] }],
  paths: {
    "/orders/{order-id}/notes": {
      parameters: [{ $ref: "#/components/parameters/Order" }],
      get: {
        parameters: [
          { name: "tags", in: "query", schema: { type: "array", items: { type: "string" } } },
          { name: "limit", in: "query", schema: { type: "integer" } },
        ],
      },
      post: {
        operationId: "addNote",
        summary: "Adds a note.",
        requestBody: { required: true, content: { "application/json": { schema: note } } },
      },
    },
  },
  components: {
    parameters: {
      Order: { name: "order-id", in: "path", required: true, schema: { type: "string" } },
    },
    securitySchemes: { shopKey: { type: "apiKey", in: "header", name: "X-Key" } },
    schemas: {
      Note: {
        type: "object",
        required: ["id", "text"],
        properties: {
          id: { readOnly: true },
          text: { type: "string", nullable: true },
          reply: note,
        },
      },
    },
  },
});

test("imported tools make the requests that the document describes", async ({ rig }) => {
  const api = rig.service({});
  const cwd = folder({
    "api.yaml": `\uFEFF${stringify(documentFor(api.url)).replaceAll("\n", "\r\n")}`,
  });
  const run = (...names) => troika(["import", "openapi", "api.yaml", ...names], { cwd });
  const [listed, imported, mistyped] = await Promise.all([
    run(),
    run("addNote", "GET /orders/{order-id}/notes"),
    run("add_notes"),
  ]);
  expect(listed.out).toMatch(/add_note +POST +\/orders.* Adds a note/);
  expect(mistyped.err).toContain('Did you mean "add_note"?');

  rig.env.SHOP_KEY = "hush";
  const order = { "order-id": "A/1" };
  const main = rig.model([
    call("get_orders_order_id_notes", { ...order, tags: ["a", "b"] }),
    call("add_note", { ...order, body: { text: null } }),
    "Done.",
  ]);
  rig.configure(clerk(main, parse(imported.out).tools));
  await (await rig.run("clerk")).answer("approve");
  expect(
    api.calls.map(({ method, url, headers, body }) => [
      method,
      url.slice(api.url.length),
      headers.get("x-key"),
      body,
    ]),
  ).toEqual([
    ["GET", "/v2/orders/A%2F1/notes?tags=a&tags=b", "hush", ""],
    ["POST", "/v2/orders/A%2F1/notes", "hush", { text: null }],
  ]);
});

test("tools of a clientCredentials flow share a token that has all their scopes", async ({
  rig,
}) => {
  const api = rig.service({ access_token: "token-of-crm", token_type: "Bearer", expires_in: 600 });
  const needing = (scope) => ({ get: { security: [{ "Shop CRM": [scope] }] } });
  const flows = { clientCredentials: { tokenUrl: "oauth/token", scopes: {} } };
  const cwd = folder({
    "api.json": {
      openapi: "3.1.0",
      servers: [{ url: api.url }],
      paths: { "/orders": needing("orders"), "/notes": needing("notes") },
      components: { securitySchemes: { "Shop CRM": { type: "oauth2", flows } } },
    },
  });
  const { out } = await troika(["import", "openapi", "api.json", "get_orders", "get_notes"], {
    cwd,
  });
  const { credentials, tools } = parse(out);
  Object.assign(rig.env, { SHOP_CRM_CLIENT_ID: "troika", SHOP_CRM_CLIENT_SECRET: "hush" });
  rig.configure({ credentials, ...clerk(rig.model([call("get_notes"), "Done."]), tools) });
  await rig.run("clerk");

  const [grant, request] = api.calls;
  expect([grant.url, new URLSearchParams(grant.body).get("scope")]).toEqual([
    `${api.url}/oauth/token`,
    "orders notes",
  ]);
  expect(request.headers.get("authorization")).toBe("Bearer token-of-crm");
});

served("every operation of our own document becomes a valid tool", async ({ shop: { admin } }) => {
  const root = folder({ "own.json": await admin.ok("GET", "/openapi.json") });
  const operations = await operationsIn(join(root, "own.json"), () => {});
  const tools = Object.fromEntries(
    operations.map((each) => [each.name, toolOf(each, { credentials: {}, warn() {} })]),
  );
  expect(new Set(operations.map(({ id }) => id)).size).toBe(operations.length);
  const start = operations.find(({ id }) => id === "postTasks");
  expect(start.parameters.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["Troika-User", "Idempotency-Key"]),
  );
  expect(
    (await admin.ok("POST", "/v1/config/check", { yaml: stringify({ tools }) })).issues,
  ).toEqual([]);
});

test("a deploy's address is a URL or a custom domain, and never a pattern", () => {
  const logOf = (...targets) =>
    `{"type":"wrangler-session"}\n${JSON.stringify({ type: "deploy", targets })}\n`;
  expect(addressIn(logOf("*.shop.example/*", "https://a.b.workers.dev"))).toBe(
    "https://a.b.workers.dev",
  );
  expect(addressIn(logOf("chat.shop.example (custom domain)"))).toBe("https://chat.shop.example");
  expect(addressIn(logOf("schedule: 0 9 * * 1"))).toBeUndefined();
});
